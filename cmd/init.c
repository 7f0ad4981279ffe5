#include <stdio.h>

#include "backends/backend.h"
#include "cmd/cluster_source.h"
#include "translators/cluster/advice.h"

/* Grid Engine and PBS both have a qsub, but only one of qconf and qmgr answers. */
static enum outcome find_cluster(const struct invocation *call, const struct snapshot **snapshot)
{
	struct text failures = { .arena = call->arena };
	for (const struct backend *const *next = backends; *next; next++) {
		const struct backend *backend = *next;
		if (!backend->probe || backend->runs_on ||
		    backend_has(backend, BACKEND_RUNS_ON_THIS_HOST))
			continue;
		struct invocation trial = *call;
		trial.diags = &(struct diags){ .arena = call->arena };
		if (cluster_load(&trial, backend->name, snapshot) == OUTCOME_OK)
			return OUTCOME_OK;
		text_add_item(&failures, "; ",
		    arena_printf(call->arena, "%s: %s", backend->name, diags_summary(trial.diags)));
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
		fputs(draft_site(call->arena, call->site, snapshot,
		          backend_named(snapshot->backend)->draft),
		    stdout);
	return outcome;
}

const struct command init_command = {
	.operands = "",
	.details = "Without --backend or a site file, it takes the first scheduler that answers.",
	.options = (const struct command_option[]){ OPTION_CLUSTER, OPTIONS_OF_SAVED_PBS, { 0 } },
	.run = init,
};
