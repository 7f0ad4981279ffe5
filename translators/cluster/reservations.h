/*
 * Cores that are set aside for a time: by an admin, or by the scheduler for a job that waits.
 * Each is a config of snapshot->reservations, and a capacity of the nodes that it covers.
 */
#pragma once

#include "translators/cluster/request.h"

#define RESERVED "reserved:" /* and the reservation's name: so many of the node's cores */

struct reservation {
	const char *name; /* as a sentence would have it: "reservation maint" */
	int64_t start_epoch_s;
	int64_t end_epoch_s; /* 0 for never */
	int64_t period_s;    /* 0 unless it repeats */
	bool is_for_a_job;   /* that waits; one of higher priority would take it over */
	bool is_uncertain;   /* it may not exist, or may let the job in */
};

/* For a probe. The back end may add entries of its own to the result. */
struct config *reservation_add(
    struct arena *a, struct snapshot *snapshot, const struct reservation *reservation);
void reservation_add_node(struct arena *a, const char *name, struct node *node, int64_t cores);

/* For an offer that is not a copy of its node. */
void reservations_copy(struct arena *a, const struct node *node, struct node *offer);

/* Whether the job may run inside that reservation. */
typedef bool reservation_admits(const void *context, const struct config *reservation);

/* Adds a cause or a doubt if reservations keep out a job that would fit. `admits` may be NULL. */
void fit_check_reservations(
    struct assessment *s, struct queue_fit *fit, reservation_admits *admits, const void *context);
