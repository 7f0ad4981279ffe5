#include <inttypes.h>
#include <stdio.h>

#include "base/host_list.h"
#include "base/json_text.h"
#include "base/units.h"
#include "cmd/cluster_source.h"
#include "cmd/mesos/info.h"

struct tally {
	int64_t nodes;
	int64_t cpus;
	int64_t used_cpus;
	struct strings hosts;
};

static void print_tally(
    const struct invocation *call, enum node_state state, const struct tally *tally)
{
	struct arena *a = call->arena;
	const char *hosts = host_list_compress(a, &tally->hosts);
	if (option_is_given(call, "json"))
		puts(json_to_text(a,
		    json_pack("{s:s, s:s, s:I, s:I, s:I, s:o}", "kind", "nodes", "state",
		        node_state_name(state), "nodes", (json_int_t)tally->nodes, "cpus",
		        (json_int_t)tally->cpus, "cpus_used", (json_int_t)tally->used_cpus, "hosts",
		        json_from_text(a, hosts)),
		    JSON_COMPACT));
	else
		printf("%-12s %5" PRId64 " %7" PRId64 " %7" PRId64 "  %s\n", node_state_name(state),
		    tally->nodes, tally->cpus, tally->used_cpus,
		    *hosts ? string_printable(a, hosts) : "-");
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
	if (!option_is_given(call, "json"))
		printf("%-12s %5s %7s %7s  %s\n", "STATE", "NODES", "CPUS", "USED", "HOSTS");
	for (enum node_state state = 0; state < NODE_STATE_COUNT; state++)
		print_tally(call, state, &tallies[state]);
}

static enum outcome info(struct invocation *call)
{
	const struct setting *backend = &call->site->site_backend;
	if (call->operands.count)
		return usage_error(call, "info takes no operands");
	if (!cluster_is_saved(call) &&
	    (setting_is(backend, "mesos") || setting_is(backend, "marathon")))
		return info_of_mesos(call);
	const struct snapshot *snapshot;
	enum outcome outcome = cluster_load(call, backend->text, &snapshot);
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
