#include <stdio.h>

#include "cmd/cluster_source.h"
#include "translators/cluster/advice.h"

/* Grid Engine and PBS both have a qsub, but only one of qconf and qmgr answers. */
static enum outcome find_cluster(const struct invocation *call, const struct snapshot **snapshot)
{
	static const char *const candidates[] = { "sge", "slurm", "pbs", "mesos" };
	struct text failures = { .arena = call->arena };
	for (size_t i = 0; i < COUNT_OF(candidates); i++) {
		struct invocation trial = *call;
		trial.diags = &(struct diags){ .arena = call->arena };
		if (cluster_load(&trial, candidates[i], snapshot) == OUTCOME_OK)
			return OUTCOME_OK;
		text_add_item(&failures, "; ",
		    arena_printf(call->arena, "%s: %s", candidates[i], diags_summary(trial.diags)));
	}
	diag_error(call->diags, NOWHERE, "scheduler-unavailable", "no scheduler answers (%s)",
	    failures.data);
	diag_hint(
	    call->diags, "say where it is, as in --backend pbs --set pbs.bin_dir=/opt/pbs/bin");
	return OUTCOME_TRY_LATER;
}

static enum outcome init(struct invocation *call)
{
	if (call->operands.count)
		return usage_error(call, "init takes no operands; it prints the draft");
	const struct snapshot *snapshot;
	enum outcome outcome = call->site->site_backend.at.src || cluster_is_saved(call)
	    ? cluster_load(call, call->site->site_backend.text, &snapshot)
	    : find_cluster(call, &snapshot);
	if (outcome == OUTCOME_OK)
		fputs(draft_site(call->arena, call->site, snapshot), stdout);
	return outcome;
}

const struct command init_command = {
	.operands = "",
	.details = "Without --backend or a site file, it takes the first scheduler that answers.",
	.options = (const struct command_option[]){ OPTION_CLUSTER, OPTIONS_OF_SAVED_PBS, { 0 } },
	.run = init,
};
