/* Fits a whole job, with every task of an array, into the offers at hand. No I/O. */
#pragma once

#include "backends/mesos/offer.h"

struct offers {
	VECTOR_OF(struct offer);
};

/* One Mesos task. Rank 0 leads: it runs the job, and the others hold their hosts for it. */
struct part {
	int64_t task;
	int64_t rank;
	int64_t cores;
	const struct offer *offer;
	struct offered_resources resources;
};

struct placement {
	struct offers agents;   /* the offers, merged by agent */
	VECTOR_OF(struct part); /* by task, then by rank */
	bool is_complete;
};

/* The offers stay as they are. What does not fit is left out. */
struct placement placement_find(
    struct arena *a, const struct plan *plan, const struct offers *offers);

/* An offer that cannot hold this many cores is of no use to the job. */
int64_t placement_fewest_cores(const struct layout *layout);
