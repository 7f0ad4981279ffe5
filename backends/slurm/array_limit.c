#include "backends/slurm/array_limit.h"

#include <time.h>

#include "backends/common/cluster_file.h"
#include "backends/slurm/assess.h"
#include "backends/slurm/probe.h"
#include "translators/cluster/judgement.h"

bool slurm_array_never_fits(
    struct arena *a, const struct submit_call *call, const struct diags *refusal, struct diags *d)
{
	const struct plan *plan = call->prepared->plan;
	struct snapshot snapshot = { .taken_epoch_s = time(NULL) };
	if (plan->job->parameters.task_count < 2 || !strstr(diags_summary(refusal), "SubmitJob") ||
	    slurm_probe(a, plan->site, &snapshot, &(struct diags){ .arena = a }) != OUTCOME_OK)
		return false;
	struct batch_request request = request_from_submission(a, plan, call->submission);
	struct judgement judgement = judgement_of(a, &snapshot, &request, slurm_assess);
	FOR_EACH (cause, &judgement.best->causes) {
		if (cause->verdict == VERDICT_NEVER && strstr(cause->text, "SubmitJobs")) {
			diag_error(d, plan->job->parameters.from, "never-starts",
			    "the array can never be submitted: %s", cause->text);
			diag_hint(d, "%s", cause->fix);
			return true;
		}
	}
	return false;
}
