#include "cmd/job_list.h"

#include <stdlib.h>
#include <string.h>

#include "jobs/settle.h"
#include "jobs/wait.h"

void job_list_find_statuses(const struct invocation *call, struct job_status *jobs, size_t count)
{
	if (option_is_given(call, "dry-run"))
		jobs_observe(call->arena, call->site, jobs, count);
	else
		jobs_settle(call->arena, call->site, jobs, count);
}

const char *job_remark(const struct job_status *job)
{
	FOR_EACH (task, &job->tasks)
		if (task->reason)
			return task->reason;
	return NULL;
}

static enum outcome report_ends(const struct invocation *call, const struct job_list *jobs)
{
	enum outcome outcome = OUTCOME_OK;
	FOR_EACH (job, jobs) {
		const char *id = record_id(call->arena, job->record);
		if (job->whole.state == STATE_DONE) {
			if (job_remark(job))
				diag_note(call->diags, NOWHERE, "missing-output", "%s: %s", id,
				    job_remark(job));
			continue;
		}
		bool is_lost = job->whole.state == STATE_UNKNOWN;
		diag_error(call->diags, NOWHERE, is_lost ? "outcome-unknown" : "job-failed",
		    "%s %s%s: %s", id, job->whole.state == STATE_FAILED ? "" : "is ",
		    job_state_name(job->whole.state),
		    job->whole.reason ? job->whole.reason : "no reason is known");
		if (job->whole.is_stuck && !is_lost)
			diag_hint(call->diags,
			    "it is still queued: mend the cause and release it, or cancel it");
		outcome = outcome_combine(outcome, is_lost ? OUTCOME_UNKNOWN : OUTCOME_JOB_FAILED);
	}
	return outcome;
}

enum outcome job_list_await(const struct invocation *call, struct job_list *jobs)
{
	jobs_wait(call->arena, call->site, jobs, call->diags);
	return report_ends(call, jobs);
}
