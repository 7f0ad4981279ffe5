/* The nodes of a PBS queue, and what both dialects share in stating needs. No I/O. */
#pragma once

#include "backends/backend.h"

/* One job in one execution queue. */
struct pbs_job {
	struct assessment *assessment;
	const struct config *queue;
	struct batch_request request; /* with the defaults of the queue and the server */
};

/* Adds the nodes that the queue may use, and what the job needs of them. */
void pbs_add_needs(const struct pbs_job *job, struct queue_fit *fit);
/* nodes= and select= hold several figures, each with a line of its own in the JDL. */
struct origin pbs_origin_within(
    const struct pbs_job *job, const struct scheduler_option *layout, const char *name);
/* Adds nothing for an amount of 0. */
void pbs_need_amount(struct arena *a, struct piece_group *group, const char *name, int64_t amount,
    bool is_size, struct origin origin);
