#include "backends/mesos/overview.h"

#include "backends/mesos/tasks.h"
#include "base/host_list.h"
#include "base/json_path.h"

const char *node_class_name(enum node_class class)
{
	static const char *const names[] = { "idle", "busy", "unavailable", "down" };
	return names[class];
}

/* In this order: a drained agent is inactive too, and a disconnected one keeps its used CPUs. */
enum node_class overview_classify(const json_t *agent)
{
	if (json_is_true(json_at(agent, "deactivated")) || json_at(agent, "drain_info"))
		return NODE_UNAVAILABLE;
	if (json_is_false(json_at(agent, "active")))
		return NODE_DOWN;
	return json_number_at(agent, "used_resources.cpus") > 0 ? NODE_BUSY : NODE_IDLE;
}

/* Returns whether the host is news. */
static bool add_absent(struct name_set *seen, struct node_group *down, const char *host)
{
	if (!*host || name_set_put(seen, host, down))
		return false;
	strings_add(seen->arena, &down->hosts, host);
	down->has_unknown_cpus = true;
	return true;
}

static const char *short_name(struct arena *a, const char *host)
{
	return string_is_made_of(host, DIGITS ".") ? host
	                                           : arena_strndup(a, host, strcspn(host, "."));
}

void overview_group_nodes(struct arena *a, const json_t *state, const json_t *maintenance,
    const struct strings *expected_hosts, struct node_group groups[NODE_CLASS_COUNT])
{
	struct name_set seen = { .arena = a };
	JSON_FOR_EACH (agent, json_at(state, "slaves")) {
		struct node_group *group = &groups[overview_classify(agent)];
		strings_add(a, &group->hosts, json_text_at(agent, "hostname"));
		name_set_put(&seen, json_text_at(agent, "hostname"), group);
		group->cpus += json_number_at(agent, "resources.cpus");
		group->used_cpus += json_number_at(agent, "used_resources.cpus");
	}
	struct node_group *down = &groups[NODE_DOWN];
	JSON_FOR_EACH (agent, json_at(state, "recovered_slaves"))
		add_absent(&seen, down, json_text_at(agent, "hostname"));
	JSON_FOR_EACH (machine, json_at(maintenance, "down_machines"))
		add_absent(&seen, down,
		    json_text_at(machine, json_at(machine, "hostname") ? "hostname" : "ip"));
	/* The site file and the agents may differ on whether a name has its domain. */
	struct name_set short_names = { .arena = a };
	JSON_FOR_EACH (agent, json_at(state, "slaves"))
		name_set_put(&short_names, short_name(a, json_text_at(agent, "hostname")), agent);
	FOR_EACH (host, expected_hosts)
		if (!name_set_get(&short_names, short_name(a, *host)))
			add_absent(&seen, down, *host);
	/* The count includes agents that have since come back under a new id, so names beat it. */
	double lost = expected_hosts->count ? 0 : json_number_at(state, "unreachable_slaves");
	down->unnamed_count = lost > 0 && lost < INT32_MAX ? (int64_t)lost : 0;
	down->has_unknown_cpus |= down->unnamed_count > 0;
}

struct strings overview_framework_hosts(
    struct arena *a, const json_t *state, const json_t *framework)
{
	struct name_set used = { .arena = a };
	struct strings hosts = { 0 };
	JSON_FOR_EACH (task, json_at(framework, "tasks"))
		if (!mesos_state_is_terminal(json_text_at(task, "state")))
			name_set_put(&used, json_text_at(task, "slave_id"), task);
	JSON_FOR_EACH (agent, json_at(state, "slaves"))
		if (name_set_get(&used, json_text_at(agent, "id")))
			strings_add(a, &hosts, json_text_at(agent, "hostname"));
	return hosts;
}

bool overview_expected_hosts(
    struct arena *a, const struct site *site, struct strings *hosts, struct diags *d)
{
	const struct setting *nodes = &site->mesos_nodes;
	return !nodes->text || host_list_expand(a, nodes->text, hosts) ||
	    diag_error(d, nodes->at, "bad-host-list",
	        "%s is no list of at most %d hosts, such as nid000[14-29,32]",
	        string_excerpt(a, nodes->text), HOST_LIST_MAX_HOSTS);
}
