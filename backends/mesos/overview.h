/* The cluster as `mrun --info` shows it, from the master's /state. No I/O. */
#pragma once

#include <jansson.h>

#include "site/site.h"

enum node_class { NODE_IDLE, NODE_BUSY, NODE_UNAVAILABLE, NODE_DOWN, NODE_CLASS_COUNT };

struct node_group {
	struct strings hosts;
	int64_t unnamed_count; /* lost agents, of which the master keeps only a count */
	double cpus;
	double used_cpus;
	bool has_unknown_cpus;
};

const char *node_class_name(enum node_class class);
enum node_class overview_classify(const json_t *agent);

/* `maintenance` is /maintenance/status, or NULL. Names are borrowed from the JSON. */
void overview_group_nodes(struct arena *a, const json_t *state, const json_t *maintenance,
    const struct strings *expected_hosts, struct node_group groups[NODE_CLASS_COUNT]);

/* The hosts on which the framework has live tasks, each once. */
struct strings overview_framework_hosts(
    struct arena *a, const json_t *state, const json_t *framework);

/* The hosts of mesos.nodes. False means that d says what is wrong with the list. */
bool overview_expected_hosts(
    struct arena *a, const struct site *site, struct strings *hosts, struct diags *d);
