#include "translators/cluster/groups.h"

#include <inttypes.h>

#include "base/host_list.h"
#include "base/name_set.h"
#include "base/units.h"

struct piece_group {
	struct node node;
	struct strings hosts;
};

static const char *likeness(struct arena *a, const struct node *node)
{
	struct text key = { .arena = a };
	text_printf(&key, "%d %d", node_state(node), node_free(node, NODE_CORES) > 0);
	FOR_EACH (capacity, &node->capacities)
		text_printf(&key, " %s=%" PRId64, capacity->name, capacity->total);
	text_printf(&key, "\n%s\n%s\n%s", strings_join(a, &node->properties, " "),
	    strings_join(a, &node->queues, " "), strings_join(a, &node->closed_queues, " "));
	return text_string(&key);
}

struct nodes nodes_grouped(struct arena *a, const struct nodes *nodes)
{
	struct name_set by_likeness = { .arena = a };
	struct {
		VECTOR_OF(struct piece_group *);
	} groups = { 0 };
	FOR_EACH (node, nodes) {
		const char *key = likeness(a, node);
		struct piece_group *group = name_set_get(&by_likeness, key);
		if (!group) {
			group = ARENA_NEW(a, struct piece_group);
			group->node = node_copy(a, node);
			group->node.count = 0;
			name_set_put(&by_likeness, key, group);
			VECTOR_PUSH(a, &groups, group);
		}
		strings_add(a, &group->hosts, node->hosts);
		group->node.count += node->count;
		group->node.group_used_cores += node_used_cores(node);
		FOR_EACH (capacity, &group->node.capacities)
			capacity->free = larger_of(capacity->free, node_free(node, capacity->name));
	}
	struct nodes grouped = { 0 };
	FOR_EACH (group, &groups) {
		(*group)->node.hosts = host_list_compress(a, &(*group)->hosts);
		VECTOR_PUSH(a, &grouped, (*group)->node);
	}
	return grouped;
}
