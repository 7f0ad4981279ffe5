#include "cmd/mesos/info.h"
#include "base/host_list.h"
#include "base/json_text.h"
#include "base/units.h"
#include "cmd/cluster_source.h"

struct tally {
	int64_t nodes;
	int64_t cpus;
	int64_t used_cpus;
	struct strings hosts;
};

static const struct column columns[] = {
	{ .heading = "STATE", .key = "state", .min_width = 11 },
	{ .heading = "NODES", .key = "nodes", .is_right_aligned = true },
	{ .heading = "CPUS", .key = "cpus", .min_width = 6, .is_right_aligned = true },
	{ .heading = "USED", .key = "cpus_used", .min_width = 6, .is_right_aligned = true },
	{ .heading = "HOSTS", .key = "hosts" },
	{ 0 },
};

static json_t *tally_as_json(struct arena *a, enum node_state state, const struct tally *tally)
{
	return json_pack("{s:s, s:s, s:I, s:I, s:I, s:o}", "kind", "nodes", "state",
	    node_state_name(state), "nodes", (json_int_t)tally->nodes, "cpus",
	    (json_int_t)tally->cpus, "cpus_used", (json_int_t)tally->used_cpus, "hosts",
	    json_from_text(a, host_list_compress(a, &tally->hosts)));
}

static void print_snapshot(const struct invocation *call, const struct snapshot *snapshot)
{
	struct tally tallies[NODE_STATE_COUNT] = { 0 };
	FOR_EACH (node, &snapshot->nodes) {
		struct tally *tally = &tallies[node_state(node)];
		tally->nodes += node->count;
		tally->cpus += node->count * smaller_of(node_total(node, NODE_CORES), INT32_MAX);
		tally->used_cpus += node_used_cores(node);
		if (!host_list_expand(call->arena, node->hosts, &tally->hosts))
			strings_add(call->arena, &tally->hosts, node->hosts);
	}
	struct table table = command_table(call, columns);
	for (enum node_state state = 0; state < NODE_STATE_COUNT; state++)
		table_add(&table, tally_as_json(call->arena, state, &tallies[state]), NULL);
	table_print(&table);
}

static enum outcome info(struct invocation *call)
{
	if (call->operands.count)
		return usage_error(call, "info takes no operands");
	if (!cluster_is_saved(call) && info_is_of_mesos(call))
		return info_of_mesos(call);
	const struct snapshot *snapshot;
	enum outcome outcome = cluster_load(call, call->site->site_backend.text, &snapshot);
	if (outcome == OUTCOME_OK)
		print_snapshot(call, snapshot);
	return outcome;
}

const struct command info_command = {
	.operands = "",
	.details = "On a live Mesos it also lists the frameworks and, if the site has one, "
	           "Marathon's apps.",
	.options = (const struct command_option[]){ OPTION_JSON, OPTION_CLUSTER,
	    OPTIONS_OF_SAVED_PBS, { 0 } },
	.run = info,
};
