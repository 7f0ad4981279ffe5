#include "translators/cluster/snapshot_json.h"

#include <errno.h>
#include <unistd.h>

#include "base/files.h"
#include "base/json_path.h"
#include "base/json_text.h"
#include "base/units.h"
#include "translators/cluster/groups.h"

enum { SNAPSHOT_MAX_MIB = 64, GROUP_MAX_NODES = 10000000 };

static json_t *strings_json(struct arena *a, const struct strings *strings)
{
	json_t *array = json_array();
	FOR_EACH (string, strings)
		json_array_append_new(array, json_from_text(a, *string));
	return array;
}

static json_t *config_json(struct arena *a, const struct config *config)
{
	json_t *object = json_object();
	FOR_EACH (entry, config)
		json_object_set_new(
		    object, string_as_utf8(a, entry->name), json_from_text(a, entry->value));
	return object;
}

static json_t *configs_json(struct arena *a, const struct configs *configs)
{
	json_t *object = json_object();
	FOR_EACH (config, configs)
		json_object_set_new(
		    object, string_as_utf8(a, config->name), config_json(a, config));
	return object;
}

static json_t *group_json(struct arena *a, const struct node *group)
{
	json_t *totals = json_object();
	json_t *free = json_object();
	FOR_EACH (capacity, &group->capacities) {
		const char *name = string_as_utf8(a, capacity->name);
		json_object_set_new(totals, name, json_integer(capacity->total));
		if (capacity->free < capacity->total)
			json_object_set_new(free, name, json_integer(capacity->free));
	}
	return json_pack("{s:o, s:I, s:s, s:I, s:o, s:o, s:o, s:o, s:o}", "hosts",
	    json_from_text(a, group->hosts), "count", (json_int_t)group->count, "state",
	    node_state_name(node_state(group)), "used_cores", (json_int_t)node_used_cores(group),
	    "total", totals, "most_free", free, "properties", strings_json(a, &group->properties),
	    "queues", strings_json(a, &group->queues), "closed_queues",
	    strings_json(a, &group->closed_queues));
}

const char *snapshot_to_text(struct arena *a, const struct snapshot *snapshot)
{
	json_t *groups = json_array();
	struct nodes grouped = nodes_grouped(a, &snapshot->nodes);
	FOR_EACH (group, &grouped)
		json_array_append_new(groups, group_json(a, group));
	json_t *root = json_pack("{s:i, s:s, s:s?, s:I, s:o, s:o, s:o, s:o, s:o, s:o, s:o}",
	    "format", SNAPSHOT_FORMAT, "backend", snapshot->backend, "dialect", snapshot->dialect,
	    "taken_epoch_seconds", (json_int_t)snapshot->taken_epoch_s, "unseen",
	    strings_json(a, &snapshot->unseen), "rewriter", json_from_text(a, snapshot->rewriter),
	    "settings", config_json(a, &snapshot->settings), "queues",
	    configs_json(a, &snapshot->queues), "parallel_environments",
	    configs_json(a, &snapshot->environments), "resources",
	    configs_json(a, &snapshot->resources), "nodes", groups);
	json_object_set_new(root, "access_lists", configs_json(a, &snapshot->access_lists));
	json_object_set_new(root, "limits", configs_json(a, &snapshot->limits));
	json_object_set_new(root, "reservations", configs_json(a, &snapshot->reservations));
	json_object_set_new(root, "unjudged", strings_json(a, &snapshot->unjudged));
	return arena_printf(a, "%s\n", json_to_text(a, root, JSON_COMPACT));
}

/* NULL unless it is a string. */
static const char *text_from(struct arena *a, const json_t *value)
{
	return json_is_string(value) ? arena_strdup(a, json_string_value(value)) : NULL;
}

static struct strings strings_from(struct arena *a, json_t *array)
{
	struct strings strings = { 0 };
	JSON_FOR_EACH (item, array)
		strings_add(a, &strings, arena_strdup(a, json_text_at(item, "")));
	return strings;
}

static struct config config_from(struct arena *a, const char *name, json_t *object)
{
	struct config config = { .name = arena_strdup(a, name) };
	const char *key;
	json_t *value;
	json_object_foreach (object, key, value)
		VECTOR_PUSH(a, &config,
		    (struct config_entry){
		        arena_strdup(a, key), arena_strdup(a, json_text_at(value, "")) });
	return config;
}

static struct configs configs_from(struct arena *a, json_t *object)
{
	struct configs configs = { 0 };
	const char *name;
	json_t *value;
	json_object_foreach (object, name, value)
		VECTOR_PUSH(a, &configs, config_from(a, name, value));
	return configs;
}

static int64_t integer_at(const json_t *object, const char *key, int64_t most)
{
	return larger_of(smaller_of(json_integer_value(json_object_get(object, key)), most), 0);
}

static struct node group_from(struct arena *a, const json_t *object)
{
	struct node group = {
		.hosts = arena_strdup(a, json_text_at(object, "hosts")),
		.count = integer_at(object, "count", GROUP_MAX_NODES),
		.is_down =
		    string_equals(json_text_at(object, "state"), node_state_name(NODE_STATE_DOWN)),
		.group_used_cores = integer_at(object, "used_cores", INT32_MAX),
		.properties = strings_from(a, json_at(object, "properties")),
		.queues = strings_from(a, json_at(object, "queues")),
		.closed_queues = strings_from(a, json_at(object, "closed_queues")),
	};
	const char *name;
	json_t *total;
	json_object_foreach (json_at(object, "total"), name, total) {
		const json_t *free = json_object_get(json_at(object, "most_free"), name);
		node_set_capacity(a, &group, arena_strdup(a, name), json_integer_value(total),
		    json_integer_value(free ? free : total));
	}
	return group;
}

static struct snapshot *snapshot_from(struct arena *a, const json_t *root)
{
	struct snapshot *snapshot = ARENA_NEW(a, struct snapshot);
	*snapshot = (struct snapshot){
		.backend = text_from(a, json_at(root, "backend")),
		.dialect = text_from(a, json_at(root, "dialect")),
		.taken_epoch_s = integer_at(root, "taken_epoch_seconds", CAPACITY_UNBOUNDED),
		.settings = config_from(a, "server", json_at(root, "settings")),
		.queues = configs_from(a, json_at(root, "queues")),
		.environments = configs_from(a, json_at(root, "parallel_environments")),
		.resources = configs_from(a, json_at(root, "resources")),
		.access_lists = configs_from(a, json_at(root, "access_lists")),
		.limits = configs_from(a, json_at(root, "limits")),
		.reservations = configs_from(a, json_at(root, "reservations")),
		.unseen = strings_from(a, json_at(root, "unseen")),
		.unjudged = strings_from(a, json_at(root, "unjudged")),
		.rewriter = text_from(a, json_at(root, "rewriter")),
	};
	/* The first release read no limits, and said so where the cluster had any. */
	FOR_EACH (unseen, &snapshot->unseen)
		if (!json_at(root, "limits") &&
		    (strstr(*unseen, "quota sets") || strstr(*unseen, "limits of accounts")))
			strings_add(a, &snapshot->unjudged, *unseen);
	JSON_FOR_EACH (group, json_at(root, "nodes"))
		VECTOR_PUSH(a, &snapshot->nodes, group_from(a, group));
	return snapshot;
}

static bool has_only(json_t *object, json_type type)
{
	const char *key;
	json_t *value;
	json_object_foreach (object, key, value)
		if (json_typeof(value) != type)
			return false;
	return json_is_object(object);
}

static const char *damaged_group_field(json_t *group)
{
	static const char *const lists[] = { "properties", "queues", "closed_queues" };
	if (!*json_text_at(group, "hosts"))
		return "hosts";
	if (!integer_at(group, "count", GROUP_MAX_NODES))
		return "count";
	if (!has_only(json_at(group, "total"), JSON_INTEGER))
		return "total";
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		if (json_at(group, lists[i]) && !json_is_array(json_at(group, lists[i])))
			return lists[i];
	return NULL;
}

/* NULL if there is none. Read as empty, it would shrink the cluster and refuse good jobs. */
static const char *damaged_field(struct arena *a, json_t *root)
{
	static const char *const tables[] = { "queues", "parallel_environments", "resources",
		"access_lists", "limits", "reservations" };
	enum { REQUIRED_TABLES = 3 };
	if (!has_only(json_at(root, "settings"), JSON_STRING))
		return "settings";
	for (size_t i = 0; i < COUNT_OF(tables); i++) {
		const char *name;
		json_t *config;
		if (!json_is_object(json_at(root, tables[i])) &&
		    (i < REQUIRED_TABLES || json_at(root, tables[i])))
			return tables[i];
		json_object_foreach (json_at(root, tables[i]), name, config)
			if (!has_only(config, JSON_STRING))
				return arena_printf(a, "%s.%s", tables[i], name);
	}
	size_t index = 0;
	JSON_FOR_EACH (group, json_at(root, "nodes")) {
		if (damaged_group_field(group))
			return arena_printf(a, "nodes[%zu].%s", index, damaged_group_field(group));
		index++;
	}
	return NULL;
}

struct snapshot *snapshot_read(struct arena *a, const char *path, struct diags *d)
{
	size_t max_bytes = (size_t)SNAPSHOT_MAX_MIB * MIB_BYTES;
	size_t length;
	const char *text = string_equals(path, "-")
	    ? file_read_descriptor(a, STDIN_FILENO, max_bytes, &length)
	    : file_read(a, path, max_bytes, &length);
	if (!text) {
		diag_error(d, NOWHERE, "unreadable", "cannot read %s: %s", path, strerror(errno));
		return NULL;
	}
	json_error_t error;
	json_t *root = json_loadb(text, length, 0, &error);
	int64_t format = integer_at(root, "format", INT32_MAX);
	const char *damaged = damaged_field(a, root);
	struct snapshot *snapshot = NULL;
	if (!root)
		diag_error(d, NOWHERE, "bad-snapshot", "%s:%d: %s", path, error.line, error.text);
	else if (format > SNAPSHOT_FORMAT)
		diag_error(d, NOWHERE, "bad-snapshot",
		    "%s has format %d, from a later cebatch; this one reads %d", path, (int)format,
		    SNAPSHOT_FORMAT);
	else if (!format || !*json_text_at(root, "backend") ||
	    !json_is_array(json_at(root, "nodes")))
		diag_error(d, NOWHERE, "bad-snapshot", "%s is no output of cebatch probe", path);
	else if (damaged)
		diag_error(d, NOWHERE, "bad-snapshot",
		    "%s: %s is missing, or holds a value of the wrong type", path, damaged);
	else
		snapshot = snapshot_from(a, root);
	json_decref(root);
	return snapshot;
}
