/* What the hosts of a Grid Engine queue offer to one job. No I/O. */
#pragma once

#include "backends/sge/cluster.h"

/* Needs and offers meet in these names. */
#define SGE_LIMIT "limit:"    /* a capacity: the queue's limit for each slot */
#define SGE_ALLOWS "allows:"  /* a property: the queue instance meets the ask of that name */
#define SGE_FORCED "(forced)" /* it forces no resource on jobs that this one lacks */
#define SGE_BATCH "(batch)"   /* it runs serial batch jobs */
#define SGE_PROJECT "(project)"

/* A job as the scheduler sees it, with the defaults applied. */
struct sge_job {
	struct assessment *assessment;
	struct batch_request request; /* sge_request's options first, so that the job's own win */
	struct {
		VECTOR_OF(struct ask);
	} resources; /* each known complex once, under its full name */
	const struct ask *queues;
	const struct ask *project;
	const struct entity *pe; /* NULL for a serial job */
	int64_t slots;           /* of a range, the least */
	bool is_range;
	struct origin slots_origin;
};

/* Whether -q allows the queue, on some host. */
bool sge_job_may_use(const struct sge_job *job, const char *queue_name);
/* The node as that variant of a queue offers it. False if -q excludes it. */
bool sge_offer(const struct sge_job *job, const struct node *node, const struct entity *queue,
    struct node *offer);
