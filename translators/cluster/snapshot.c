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

const char *config_value(const struct config *config, const char *name)
{
	for (size_t i = 0; config && i < config->count; i++)
		if (*config->items[i].name == *name && strcmp(config->items[i].name, name) == 0)
			return config->items[i].value;
	return NULL;
}

const char *config_text(const struct config *config, const char *name)
{
	const char *value = config_value(config, name);
	return value ? value : "";
}

void config_set(struct arena *a, struct config *config, const char *name, const char *value)
{
	FOR_EACH (entry, config) {
		if (strcmp(entry->name, name) == 0) {
			entry->value = value;
			return;
		}
	}
	VECTOR_PUSH(a, config, (struct config_entry){ name, value });
}

struct config *configs_find(const struct configs *configs, const char *name)
{
	FOR_EACH (config, configs)
		if (string_equals(config->name, name))
			return config;
	return NULL;
}

struct config *configs_add(struct arena *a, struct configs *configs, const char *name)
{
	VECTOR_PUSH(a, configs, (struct config){ .name = name });
	return &configs->items[configs->count - 1];
}

struct config *configs_obtain(struct arena *a, struct configs *configs, const char *name)
{
	struct config *found = configs_find(configs, name);
	return found ? found : configs_add(a, configs, name);
}

int64_t config_number(const struct config *config, const char *name, int64_t fallback)
{
	int64_t number;
	return parse_integer(config_text(config, name), &number)
	    ? larger_of(smaller_of(number, CAPACITY_UNBOUNDED), 0)
	    : fallback;
}

void config_add_number(struct arena *a, struct config *config, const char *name, int64_t more)
{
	config_set(a, config, name, format_integer(a, config_number(config, name, 0) + more));
}

void snapshot_add_unjudged(struct arena *a, struct snapshot *snapshot, const char *sentence)
{
	strings_add(a, &snapshot->unseen, sentence);
	strings_add(a, &snapshot->unjudged, sentence);
}
