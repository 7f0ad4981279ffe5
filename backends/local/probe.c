#include "backends/local/probe.h"

#include <unistd.h>

enum outcome local_probe(
    struct arena *a, const struct site *site, struct snapshot *snapshot, struct diags *d)
{
	(void)site, (void)d;
	struct node node = { .hosts = "localhost", .count = 1 };
	node_set_capacity(a, &node, NODE_CORES, sysconf(_SC_NPROCESSORS_ONLN), INT64_MAX);
	node_set_capacity(
	    a, &node, NODE_RAM, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), INT64_MAX);
	VECTOR_PUSH(a, &snapshot->nodes, node);
	strings_add(
	    a, &snapshot->unseen, "the local back end books nothing, so the node is always idle");
	return OUTCOME_OK;
}
