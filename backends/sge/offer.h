/* What the hosts of a Grid Engine queue offer to one job. No I/O. */
#pragma once

#include "backends/sge/job_request.h"

/* Needs and offers meet in these names. */
#define SGE_LIMIT "limit:"   /* a capacity: the queue's limit for each slot */
#define SGE_ALLOWS "allows:" /* a property: the queue instance meets the ask of that name */
#define SGE_BATCH "(batch)"  /* it runs serial batch jobs */
#define SGE_PROJECT "(project)"

/* The node as that variant of a queue offers it. False if -q excludes it. */
bool sge_offer(const struct sge_job *job, const struct node *node, const struct config *queue,
    struct node *offer);
