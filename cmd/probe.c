#include "base/publish.h"
#include "base/units.h"
#include "cmd/cluster_source.h"
#include "translators/cluster/snapshot_json.h"

static enum outcome probe(struct invocation *call)
{
	if (call->operands.count)
		return usage_error(call, "probe takes no operands");
	const struct snapshot *snapshot;
	enum outcome outcome = cluster_load(call, call->site->site_backend.text, &snapshot);
	if (outcome != OUTCOME_OK)
		return outcome;
	if (!option_is_given(call, "quiet"))
		cluster_tell_unseen(call, snapshot);
	const char *path = option_text(call, "output");
	return publish(call->arena, path ? path : "-", snapshot_to_text(call->arena, snapshot),
	    option_is_given(call, "dry-run"), call->diags);
}

const struct command probe_command = {
	.operands = "",
	.details = "The snapshot serves check, info and init as --cluster, and submit as "
	           "site.cluster_file.",
	.options =
	    (const struct command_option[]){
	        { "output", "FILE",
	            "Replace this file in one step; if the probe fails, it stays as it is.", 0 },
	        { "quiet", NULL, "Do not say what could not be seen. The snapshot still lists it.",
	            0 },
	        OPTION_DRY_RUN, { "json", NULL, "Changes nothing: a snapshot is always JSON.", 0 },
	        OPTIONS_OF_SAVED_PBS, { 0 } },
	.cron_period_s = 30 * MINUTE_S,
	.run = probe,
};
