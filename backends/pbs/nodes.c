#include "backends/pbs/nodes.h"

#include <stdlib.h>
#include <string.h>

#include "backends/pbs/commands.h"
#include "base/units.h"

#define AVAILABLE "resources_available."

bool pbs_parse_number(const char *text, int64_t *number)
{
	return strchr(text, ':') ? parse_duration_s(text, number)
	                         : parse_size_bytes(text, 1, number);
}

const char *pbs_capacity_name(const char *resource)
{
	return string_equals(resource, "ncpus") ? NODE_CORES : resource;
}

struct strings pbs_properties_of(struct arena *a, const char *name, const char *value)
{
	struct strings properties = { 0 };
	struct strings items = strings_split(a, value, ",\"");
	FOR_EACH (item, &items) {
		if (strcasecmp(*item, "true") == 0)
			strings_add(a, &properties, name);
		else if (strcasecmp(*item, "false") != 0)
			strings_add(a, &properties, arena_printf(a, "%s=%s", name, *item));
	}
	return properties;
}

/* Torque 2 lists "0/12.ce, 1/12.ce", and Torque 6 "0-1,4/12.ce,2/13.ce". */
static int64_t count_busy_cores(struct arena *a, const char *jobs)
{
	int64_t busy = 0;
	struct strings items = strings_split(a, jobs, ", ");
	FOR_EACH (item, &items) {
		char *end;
		int64_t first = strtoll(*item, &end, 10);
		int64_t last = *end == '-' ? strtoll(end + 1, NULL, 10) : first;
		if (first >= 0 && last >= first && last < INT32_MAX)
			busy += last - first + 1;
	}
	return busy;
}

static int64_t count_mentions(const char *text, const char *word)
{
	int64_t count = 0;
	for (; (text = strstr(text, word)); text++)
		count++;
	return count;
}

static bool status_size(const struct strings *status, const char *prefix, int64_t *size_bytes)
{
	FOR_EACH (item, status)
		if (string_starts_with(*item, prefix)) /* without its unit, it was cut short */
			return string_ends_with(*item, "b") &&
			    pbs_parse_number(*item + strlen(prefix), size_bytes);
	return false;
}

static void read_torque_node(struct arena *a, const struct config *attributes, struct node *node)
{
	int64_t total = 0;
	parse_integer(config_text(attributes, "np"), &total);
	node_set_capacity(a, node, NODE_CORES, total,
	    larger_of(total, 0) - count_busy_cores(a, config_text(attributes, "jobs")));
	if (parse_integer(config_text(attributes, "gpus"), &total) && total > 0)
		node_set_capacity(a, node, TORQUE_GPUS, total,
		    total -
		        count_mentions(
		            config_text(attributes, "gpu_status"), "gpu_state=Exclusive"));

	/* Torque books no memory, so all of it counts as free. totmem is RAM and swap. */
	struct strings status = strings_split(a, config_text(attributes, "status"), ",");
	if (status_size(&status, "physmem=", &total))
		node_set_capacity(a, node, NODE_RAM, bytes_rounded_up_to_mib(total), INT64_MAX);
	if (status_size(&status, "totmem=", &total))
		node_set_capacity(a, node, NODE_VMEM, bytes_rounded_up_to_mib(total), INT64_MAX);
	node->properties = strings_split(a, config_text(attributes, "properties"), ", ");
	FOR_EACH (item, &status) {
		const char *colon = strchr(*item, ':');
		if (string_starts_with(*item, "opsys=") || string_starts_with(*item, "arch="))
			strings_add(a, &node->properties, *item);
		/* size=FREE:TOTAL, where the node's config names a file system. */
		int64_t free;
		if (string_starts_with(*item, "size=") && colon &&
		    pbs_parse_number(colon + 1, &total) &&
		    pbs_parse_number(text_before(a, *item + strlen("size="), ":"), &free))
			node_set_capacity(a, node, TORQUE_DISK, total, free);
	}
}

static void read_openpbs_resource(struct arena *a, const struct config *attributes,
    const char *name, const char *value, struct node *node)
{
	int64_t total;
	int64_t assigned = 0;
	if (pbs_parse_number(value, &total)) {
		pbs_parse_number(
		    config_text(attributes, arena_printf(a, "resources_assigned.%s", name)),
		    &assigned);
		if (string_ends_with(value, "kb"))
			total = bytes_rounded_up_to_mib(total);
		node_set_capacity(a, node, pbs_capacity_name(name), total, total - assigned);
	} else if (*value == '@' || string_equals(value, "<various>")) {
		/* Another vnode holds the value, or the host's vnodes differ. */
		node_set_capacity(a, node, pbs_capacity_name(name), INT64_MAX, INT64_MAX);
	} else {
		struct strings properties = pbs_properties_of(a, name, value);
		FOR_EACH (property, &properties)
			strings_add(a, &node->properties, *property);
	}
}

struct node pbs_node_from(struct arena *a, const struct config *attributes)
{
	static const char *const down_states[] = { "down", "offline", "unknown", "stale", "Stale",
		"unresolvable", "maintenance" };
	const char *state = config_text(attributes, "state");
	struct node node = { .hosts = attributes->name, .count = 1 };
	for (size_t i = 0; i < COUNT_OF(down_states); i++)
		node.is_down |= strstr(state, down_states[i]) != NULL;
	if (config_value(attributes, "np"))
		read_torque_node(a, attributes, &node);
	FOR_EACH (entry, attributes)
		if (string_starts_with(entry->name, AVAILABLE) &&
		    !string_equals(entry->name, AVAILABLE "host") &&
		    !string_equals(entry->name, AVAILABLE "vnode"))
			read_openpbs_resource(
			    a, attributes, entry->name + strlen(AVAILABLE), entry->value, &node);
	/* Only where it differs from the name, or no two nodes would be alike. */
	const char *host = config_value(attributes, AVAILABLE "host");
	if (host && strcasecmp(host, node.hosts) != 0)
		strings_add(a, &node.properties, arena_printf(a, "host=%s", host));
	if (config_value(attributes, "queue"))
		strings_add(a, &node.queues, config_value(attributes, "queue"));
	if (strstr(state, "exclusive") || strstr(state, "busy"))
		node_set_capacity(a, &node, NODE_CORES, node_total(&node, NODE_CORES), 0);
	return node;
}

struct nodes pbs_nodes_parse(struct arena *a, const char *text)
{
	struct configs listed = { 0 };
	struct strings lines = strings_split(a, text, "\r\n");
	/* Mail programs lose indentation, so a name is known by being a lone word. */
	FOR_EACH (raw_line, &lines) {
		const char *line = string_trim(a, *raw_line);
		const char *equals = strstr(line, " = ");
		if (string_is_made_of(line, LETTERS DIGITS "._-[]"))
			VECTOR_PUSH(a, &listed, (struct config){ .name = line });
		else if (equals && listed.count)
			VECTOR_PUSH(a, &listed.items[listed.count - 1],
			    (struct config_entry){ arena_strndup(a, line, (size_t)(equals - line)),
			        equals + strlen(" = ") });
	}
	struct nodes nodes = { 0 };
	FOR_EACH (attributes, &listed)
		if (config_value(attributes, "state"))
			VECTOR_PUSH(a, &nodes, pbs_node_from(a, attributes));
	return nodes;
}

bool pbs_nodes_probe(struct arena *a, const struct site *site, struct nodes *nodes, struct diags *d)
{
	struct child pbsnodes = pbs_command(a, site, CHILD_ARGV("pbsnodes", "-a"));
	struct child_result result = child_run(a, &pbsnodes);
	if (result.exit_code != 0 && !child_said(&result, "no node list") &&
	    !child_said(&result, "No nodes found"))
		return diag_error(d, NOWHERE, "scheduler-unavailable", "%s", result.words);
	*nodes = pbs_nodes_parse(a, result.out);
	return true;
}

static bool parse_part(struct arena *a, const char *text, struct pbs_part *part)
{
	/* "#excl" and its kin apply to the whole request. */
	struct strings words = strings_split(a, arena_strndup(a, text, strcspn(text, "#")), ":");
	*part = (struct pbs_part){ .count = 1, .cores = 1 };
	FOR_EACH (word, &words) {
		const char *equals = strchr(*word, '=');
		if (equals)
			config_set(a, &part->resources,
			    arena_strndup(a, *word, (size_t)(equals - *word)), equals + 1);
		else if (word != words.items || !string_is_made_of(*word, DIGITS))
			strings_add(a, &part->properties, *word);
		else if (!parse_integer(*word, &part->count))
			return false;
	}
	const char *cores = config_value(&part->resources, "ppn");
	cores = cores ? cores : config_value(&part->resources, "ncpus");
	return (!cores || parse_integer(cores, &part->cores)) && part->cores >= 0 &&
	    part->cores <= INT32_MAX && part->count <= INT32_MAX;
}

bool pbs_parts_parse(struct arena *a, const char *request, struct pbs_parts *parts)
{
	struct strings texts = strings_split(a, request, "+");
	FOR_EACH (text, &texts) {
		struct pbs_part part;
		if (!parse_part(a, *text, &part))
			return false;
		VECTOR_PUSH(a, parts, part);
	}
	return texts.count > 0;
}
