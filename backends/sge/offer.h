/* What the hosts of a Grid Engine queue offer to one job. No I/O. */
#pragma once

#include "backends/sge/job_request.h"

/* Needs and offers meet in these names. */
#define SGE_LIMIT "limit:"   /* a capacity: the queue's limit for each slot */
#define SGE_ALLOWS "allows:" /* a property: the queue instance meets the ask of that name */
#define SGE_BATCH "(batch)"  /* it runs serial batch jobs */
#define SGE_PROJECT "(project)"

/* The node as that variant of a queue offers it. False if -q excludes it. `fit` gets the doubts. */
bool sge_offer(const struct sge_job *job, const struct node *node, const struct config *queue,
    struct queue_fit *fit, struct node *offer);
/* sge_offer takes those patterns of -q that it cannot judge to match. */
void sge_doubt_queue_patterns(const struct sge_job *job);
/* The host's value of a complex that is no amount; NULL if it has none. */
const char *sge_host_value(const struct node *node, const char *name);
