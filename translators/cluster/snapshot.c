#include "translators/cluster/snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"

struct capacity *node_capacity(const struct node *node, const char *name)
{
	FOR_EACH (capacity, &node->capacities)
		if (strcmp(capacity->name, name) == 0)
			return capacity;
	return NULL;
}

int64_t node_total(const struct node *node, const char *name)
{
	const struct capacity *capacity = node_capacity(node, name);
	return capacity ? capacity->total : 0;
}

int64_t node_free(const struct node *node, const char *name)
{
	const struct capacity *capacity = node_capacity(node, name);
	return capacity ? capacity->free : 0;
}

void node_set_capacity(
    struct arena *a, struct node *node, const char *name, int64_t total, int64_t free)
{
	total = smaller_of(larger_of(total, 0), CAPACITY_UNBOUNDED);
	struct capacity capacity = { name, total, smaller_of(larger_of(free, 0), total), 0 };
	struct capacity *existing = node_capacity(node, name);
	if (existing)
		*existing = capacity;
	else
		VECTOR_PUSH(a, &node->capacities, capacity);
}

/* `ranges` is what follows the [ of "n[01-04,07].site". */
static bool ranges_include(const char *ranges, const char *rest_of_host)
{
	const char *close = strchr(ranges, ']');
	size_t suffix_length = close ? strcspn(close + 1, ",") : 0;
	size_t length = strlen(rest_of_host);
	if (!close || length <= suffix_length ||
	    strncmp(rest_of_host + length - suffix_length, close + 1, suffix_length) != 0)
		return false;
	char *end;
	long long number = strtoll(rest_of_host, &end, 10);
	if (end != rest_of_host + length - suffix_length)
		return false;
	for (; ranges < close; ranges = end + 1) {
		long long first = strtoll(ranges, &end, 10);
		long long last = *end == '-' ? strtoll(end + 1, &end, 10) : first;
		if (number >= first && number <= last)
			return true;
	}
	return false;
}

bool node_includes_host(const struct node *node, const char *host)
{
	for (const char *item = node->hosts; *item; item += *item == ',') {
		size_t stem = strcspn(item, "[,");
		bool has_ranges = item[stem] == '[';
		if (strncasecmp(item, host, stem) == 0 &&
		    (has_ranges ? ranges_include(item + stem + 1, host + stem) : !host[stem]))
			return true;
		item += has_ranges ? strcspn(item, "]") : 0;
		item += strcspn(item, ",");
	}
	return false;
}

bool node_has_property(const struct node *node, const char *property)
{
	return strings_contain(&node->properties, property) ||
	    (string_starts_with(property, "host=") &&
	        node_includes_host(node, property + strlen("host=")));
}

bool node_is_idle(const struct node *node)
{
	return node_free(node, NODE_CORES) == node_total(node, NODE_CORES);
}

enum node_state node_state(const struct node *node)
{
	if (node->is_down)
		return NODE_STATE_DOWN;
	return node_is_idle(node) ? NODE_STATE_IDLE : NODE_STATE_BUSY;
}

const char *node_state_name(enum node_state state)
{
	static const char *const names[] = { "idle", "busy", "down" };
	return names[state];
}

int64_t node_used_cores(const struct node *node)
{
	return node->count > 1 ? node->group_used_cores
	                       : node_total(node, NODE_CORES) - node_free(node, NODE_CORES);
}

const char *node_first_host(struct arena *a, const struct node *node)
{
	int stem = (int)strcspn(node->hosts, "[,");
	const char *ranges = node->hosts + stem;
	const char *close = *ranges == '[' ? strchr(ranges, ']') : NULL;
	if (!close)
		return arena_strndup(a, node->hosts, (size_t)stem);
	return arena_printf(a, "%.*s%.*s%.*s", stem, node->hosts, (int)strspn(ranges + 1, DIGITS),
	    ranges + 1, (int)strcspn(close + 1, ","), close + 1);
}

bool snapshot_serves(const struct snapshot *snapshot, const char *backend)
{
	return string_equals(snapshot->backend, backend) ||
	    (string_equals(snapshot->backend, "mesos") && string_equals(backend, "marathon"));
}

struct node node_copy(struct arena *a, const struct node *node)
{
	struct node copy = { .hosts = node->hosts,
		.count = node->count,
		.is_down = node->is_down,
		.queues = node->queues,
		.closed_queues = node->closed_queues };
	FOR_EACH (capacity, &node->capacities)
		VECTOR_PUSH(a, &copy.capacities, *capacity);
	FOR_EACH (property, &node->properties)
		strings_add(a, &copy.properties, *property);
	return copy;
}

int64_t bytes_rounded_up_to_mib(int64_t size_bytes)
{
	return divide_up(smaller_of(size_bytes, CAPACITY_UNBOUNDED), MIB_BYTES) * MIB_BYTES;
}

const char *entity_value(const struct entity *entity, const char *name)
{
	for (size_t i = 0; entity && i < entity->count; i++)
		if (strcmp(entity->items[i].name, name) == 0)
			return entity->items[i].value;
	return NULL;
}

const char *entity_text(const struct entity *entity, const char *name)
{
	const char *value = entity_value(entity, name);
	return value ? value : "";
}

void entity_set(struct arena *a, struct entity *entity, const char *name, const char *value)
{
	FOR_EACH (fact, entity) {
		if (strcmp(fact->name, name) == 0) {
			fact->value = value;
			return;
		}
	}
	VECTOR_PUSH(a, entity, (struct fact){ name, value });
}

struct entity *entities_find(const struct entities *entities, const char *name)
{
	FOR_EACH (entity, entities)
		if (string_equals(entity->name, name))
			return entity;
	return NULL;
}

struct entity *entities_obtain(struct arena *a, struct entities *entities, const char *name)
{
	struct entity *found = entities_find(entities, name);
	if (found)
		return found;
	VECTOR_PUSH(a, entities, (struct entity){ .name = name });
	return &entities->items[entities->count - 1];
}
