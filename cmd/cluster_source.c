#include "cmd/cluster_source.h"

#include <time.h>

#include "backends/pbs/cluster.h"
#include "cmd/context.h"
#include "translators/cluster/snapshot_json.h"

static bool is_pbs_dump(const struct invocation *call)
{
	return option_is_given(call, "qmgr") || option_is_given(call, "pbsnodes") ||
	    option_is_given(call, "sched-config");
}

bool cluster_is_saved(const struct invocation *call)
{
	return option_is_given(call, "cluster") || is_pbs_dump(call);
}

static const struct source *read_option(
    const struct invocation *call, const char *name, enum outcome *outcome)
{
	const char *path = option_text(call, name);
	return path ? command_read_source(call->arena, path, outcome, call->diags) : NULL;
}

static enum outcome read_pbs_dump(const struct invocation *call, struct snapshot *snapshot)
{
	if (!option_is_given(call, "qmgr") || !option_is_given(call, "pbsnodes") ||
	    option_is_given(call, "cluster"))
		return usage_error(
		    call, "--qmgr and --pbsnodes go together, and without --cluster");
	enum outcome outcome = OUTCOME_OK;
	struct pbs_dump dump = { read_option(call, "qmgr", &outcome),
		read_option(call, "pbsnodes", &outcome),
		read_option(call, "sched-config", &outcome) };
	if (outcome == OUTCOME_OK && pbs_read_dump(call->arena, &dump, snapshot, call->diags))
		return OUTCOME_OK;
	return OUTCOME_NO_INPUT;
}

enum outcome cluster_load(
    const struct invocation *call, const char *backend, const struct snapshot **snapshot)
{
	if (option_is_given(call, "cluster") && !is_pbs_dump(call)) {
		*snapshot = snapshot_read(call->arena, option_text(call, "cluster"), call->diags);
		return *snapshot ? OUTCOME_OK : OUTCOME_NO_INPUT;
	}
	struct snapshot *taken = ARENA_NEW(call->arena, struct snapshot);
	taken->backend = backend;
	taken->taken_epoch_s = time(NULL);
	*snapshot = taken;
	return is_pbs_dump(call)
	    ? read_pbs_dump(call, taken)
	    : backend_named(backend)->probe(call->arena, call->site, taken, call->diags);
}

struct site *cluster_site(const struct invocation *call, const struct snapshot *snapshot)
{
	struct site *site = arena_copy(call->arena, call->site, sizeof *site);
	bool is_unchosen = !site->site_backend.at.src;
	site->site_cluster_file.text = NULL;
	if (is_unchosen)
		site->site_backend.text = snapshot->backend;
	if (snapshot->dialect && !site->pbs_dialect.at.src &&
	    (is_unchosen || !command_site_path(call)))
		site->pbs_dialect.text = snapshot->dialect;
	return site;
}

void cluster_tell_unseen(const struct invocation *call, const struct snapshot *snapshot)
{
	FOR_EACH (unseen, &snapshot->unseen)
		diag_note(call->diags, NOWHERE, "not-seen", "%s", *unseen);
	if (snapshot->rewriter)
		diag_note(call->diags, NOWHERE, "not-seen",
		    "%s may change jobs, so no verdict is certain, and submit only warns",
		    snapshot->rewriter);
}
