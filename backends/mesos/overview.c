#include "backends/mesos/overview.h"

#include <inttypes.h>
#include <string.h>

#include "backends/json_path.h"
#include "backends/mesos/tasks.h"
#include "base/units.h"

enum { MOST_HOSTS = 100000 };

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
	FOR_EACH (host, expected_hosts)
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

/* NAME, or PREFIX[01-09,12]SUFFIX. */
static bool expand(struct arena *a, const char *item, struct strings *hosts)
{
	const char *open = strchr(item, '[');
	const char *close = strchr(item, ']');
	if (!open && !close) {
		strings_add(a, hosts, item);
		return true;
	}
	if (!open || !close || close < open || strpbrk(close + 1, "[]"))
		return false;
	struct strings ranges =
	    strings_split(a, arena_strndup(a, open + 1, (size_t)(close - open - 1)), ",");
	FOR_EACH (range, &ranges) {
		const char *dash = strchr(*range, '-');
		int width = (int)strcspn(*range, "-");
		int64_t first;
		int64_t last;
		if (!parse_integer(arena_strndup(a, *range, (size_t)width), &first) ||
		    !parse_integer(dash ? dash + 1 : *range, &last) || last < first ||
		    last - first >= MOST_HOSTS - (int64_t)hosts->count)
			return false;
		for (int64_t step = 0; step <= last - first; step++)
			strings_add(a, hosts,
			    arena_printf(a, "%.*s%0*" PRId64 "%s", (int)(open - item), item, width,
			        first + step, close + 1));
	}
	return ranges.count > 0;
}

bool overview_expected_hosts(
    struct arena *a, const struct site *site, struct strings *hosts, struct diags *d)
{
	char *list = arena_strdup(a, site->mesos_nodes.text ? site->mesos_nodes.text : "");
	bool is_in_brackets = false;
	for (char *c = list; *c; c++) {
		is_in_brackets = *c == '[' || (is_in_brackets && *c != ']');
		if (*c == ',' && !is_in_brackets)
			*c = ' ';
	}
	struct strings items = strings_split(a, list, BLANKS);
	FOR_EACH (item, &items)
		if (!expand(a, *item, hosts))
			return diag_error(d, site->mesos_nodes.at, "bad-host-list",
			    "%s is no list of at most %d hosts, such as nid000[14-29,32]",
			    string_excerpt(a, *item), MOST_HOSTS);
	return true;
}
