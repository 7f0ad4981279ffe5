/* The nodes of Torque and OpenPBS, and what a job asks of them. */
#pragma once

#include "site/site.h"
#include "translators/cluster/snapshot.h"

/* Torque's GPUs. OpenPBS has them under the site's pbs.gpu_resource. */
#define TORQUE_DISK "file"
#define TORQUE_GPUS "gpus"

/* Runs pbsnodes -a. One entry for each node. False means that d says why. */
bool pbs_nodes_probe(
    struct arena *a, const struct site *site, struct nodes *nodes, struct diags *d);
/* The text of pbsnodes -a, in either dialect. */
struct nodes pbs_nodes_parse(struct arena *a, const char *text);
/* One node, from its name and its attributes as pbsnodes calls them. */
struct node pbs_node_from(struct arena *a, const struct config *attributes);

/* "2:ppn=8:gpus=1:GPU" of a nodes= request, or "2:ncpus=8:ngpus=1:GPU=true" of a select=. */
struct pbs_part {
	int64_t count;
	int64_t cores;             /* ppn or ncpus; 1 if it is not given */
	struct strings properties; /* bare words, of which the first may be a host's name */
	struct config resources;   /* every name=value, ppn and ncpus too */
};

struct pbs_parts {
	VECTOR_OF(struct pbs_part);
};

/* The value of nodes= or select=. False if a count is not a number. */
bool pbs_parts_parse(struct arena *a, const char *request, struct pbs_parts *parts);

/* The capacity that an OpenPBS resource is kept as: NODE_CORES for ncpus. */
const char *pbs_capacity_name(const char *resource);
/* The properties that stand for name=value: one for each item of a list, none for False. */
struct strings pbs_properties_of(struct arena *a, const char *name, const char *value);
/* A count, a size (as bytes) or a time (as seconds). */
bool pbs_parse_number(const char *text, int64_t *number);
