#include "backends/mesos/probe.h"

#include "backends/mesos/master.h"
#include "backends/mesos/overview.h"
#include "base/json_path.h"
#include "base/name_set.h"
#include "base/reals.h"
#include "base/units.h"

static const struct kind {
	const char *name;
	const char *capacity;
	int64_t scale;
} kinds[] = { { "cpus", NODE_CORES, 1 }, { "mem", NODE_RAM, MIB_BYTES },
	{ "gpus", MESOS_GPUS, 1 } };

/* Jobs ask for whole numbers, so a fraction is of no use to them. */
static int64_t whole(double amount)
{
	return amount > 0 && amount <= (double)JOB_MAX_MIB ? (int64_t)round_down(amount + 0.0005)
	                                                   : 0;
}

static struct node node_from(struct arena *a, const json_t *agent)
{
	struct node node = { .hosts = arena_strdup(a, json_text_at(agent, "hostname")),
		.count = 1,
		.is_down = overview_classify(agent) >= NODE_UNAVAILABLE };
	const char *name;
	json_t *value;
	for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
		double total = json_number_at(json_at(agent, "resources"), kind->name);
		double used = json_number_at(json_at(agent, "used_resources"), kind->name);
		node_set_capacity(a, &node, kind->capacity, whole(total) * kind->scale,
		    whole(total - used) * kind->scale);
		json_object_foreach (json_at(agent, "reserved_resources"), name, value)
			node_set_capacity(a, &node, arena_printf(a, "%s@%s", kind->capacity, name),
			    whole(json_number_at(value, kind->name)) * kind->scale, INT64_MAX);
	}
	json_object_foreach (json_at(agent, "attributes"), name, value)
		strings_add(a, &node.properties,
		    json_is_number(value)
		        ? arena_printf(a, "%s=%.15g", name, json_number_value(value))
		        : arena_printf(a, "%s=%s", name, json_text_at(value, "")));
	return node;
}

/* The master forgets what a lost agent had, so such a node is left without capacities. */
static void add_absent(struct arena *a, const struct node_group *down, struct snapshot *snapshot)
{
	struct name_set known = { .arena = a };
	FOR_EACH (node, &snapshot->nodes)
		name_set_put(&known, node->hosts, snapshot);
	FOR_EACH (host, &down->hosts)
		if (!name_set_get(&known, *host))
			VECTOR_PUSH(a, &snapshot->nodes,
			    (struct node){
			        .hosts = arena_strdup(a, *host), .count = 1, .is_down = true });
	if (down->unnamed_count)
		VECTOR_PUSH(a, &snapshot->nodes,
		    (struct node){
		        .hosts = "(lost)", .count = down->unnamed_count, .is_down = true });
	if (down->has_unknown_cpus)
		strings_add(a, &snapshot->unseen,
		    "the master does not tell what absent agents have; any job is taken to fit "
		    "there");
}

enum outcome mesos_probe(
    struct arena *a, const struct site *site, struct snapshot *snapshot, struct diags *d)
{
	enum outcome outcome = OUTCOME_BAD_SITE;
	struct strings expected = { 0 };
	json_t *state = overview_expected_hosts(a, site, &expected, d)
	    ? mesos_fetch_state(a, site, &outcome, d)
	    : NULL;
	if (!state)
		return outcome;
	struct node_group groups[NODE_CLASS_COUNT] = { 0 };
	snapshot->backend = "mesos";
	JSON_FOR_EACH (agent, json_at(state, "slaves"))
		VECTOR_PUSH(a, &snapshot->nodes, node_from(a, agent));
	overview_group_nodes(a, state, NULL, &expected, groups);
	add_absent(a, &groups[NODE_DOWN], snapshot);
	config_set(
	    a, &snapshot->settings, "version", arena_strdup(a, json_text_at(state, "version")));
	strings_add(a, &snapshot->unseen, "quotas and access lists are not read");
	json_decref(state);
	return OUTCOME_OK;
}
