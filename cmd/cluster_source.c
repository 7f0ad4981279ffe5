#include "cmd/cluster_source.h"

#include <time.h>

#include "backends/backend.h"
#include "backends/common/cluster_file.h"
#include "cmd/context.h"
#include "cmd/pbs/dialect.h"

bool cluster_is_saved(const struct invocation *call)
{
	return option_is_given(call, "cluster") || saved_pbs_is_given(call);
}

enum outcome cluster_load(
    const struct invocation *call, const char *backend, const struct snapshot **snapshot)
{
	if (option_is_given(call, "cluster") && !saved_pbs_is_given(call)) {
		*snapshot =
		    cluster_file_read(call->arena, option_text(call, "cluster"), call->diags);
		return *snapshot ? OUTCOME_OK : OUTCOME_NO_INPUT;
	}
	struct snapshot *taken = ARENA_NEW(call->arena, struct snapshot);
	taken->backend = backend;
	taken->taken_epoch_s = time(NULL);
	*snapshot = taken;
	if (saved_pbs_is_given(call))
		return saved_pbs_read_cluster(call, taken);
	if (!backend_named(backend)->probe)
		return usage_error(call, "the %s back end cannot look at its cluster", backend);
	return backend_named(backend)->probe(call->arena, call->site, taken, call->diags);
}

struct site *cluster_site(const struct invocation *call, const struct snapshot *snapshot)
{
	struct site *site = arena_copy(call->arena, call->site, sizeof *site);
	bool is_unchosen = !site->site_backend.at.src;
	site->site_cluster_file.text = NULL;
	if (is_unchosen)
		site->site_backend.text = snapshot->backend;
	if (is_unchosen || !command_site_path(call))
		site_adopt_dialect(site, snapshot);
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
