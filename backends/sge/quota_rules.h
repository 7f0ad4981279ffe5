/*
 * Resource quota sets, as sge_resource_quota(5) defines them. No I/O. A rule is a config of
 * snapshot->limits named "SET/RULE", with its filters, its limits under "to", and what is in use.
 */
#pragma once

#include "translators/cluster/request.h"

/* A node's property, followed by a rule's name: the node passes its filter of hosts. */
#define SGE_QUOTA_HOST "quota:"

/* Some of a job's slots, in one queue on one node. */
struct quota_subject {
	const struct owner *owner;
	const char *project; /* NULL for none */
	const char *pe;      /* likewise */
	const char *queue;
	const struct node *node;
};

/* One limit of a rule, for one of the users, hosts and so on that it counts apart. */
struct quota_counter {
	struct config *rule;
	const char *resource; /* its full name */
	const char *limit;    /* as written */
	const char *key;      /* the rule's entry that holds what is in use */
};

struct quota_counters {
	VECTOR_OF(struct quota_counter);
};

/* From the output of qconf -srqs. The snapshot must have its nodes. */
void sge_quotas_parse(struct arena *a, const char *text, struct snapshot *snapshot);
/* Of each set, only the first rule that matches applies. */
struct quota_counters sge_quota_counters(
    struct arena *a, const struct snapshot *snapshot, const struct quota_subject *subject);
