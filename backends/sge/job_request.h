/* What Grid Engine makes of a job's options and the cell's defaults. No I/O. */
#pragma once

#include "backends/backend.h"

/* A job as the scheduler sees it, with the defaults applied. */
struct sge_job {
	struct assessment *assessment;
	struct batch_request request; /* sge_request's options first, so that the job's own win */
	struct scheduler_options resources; /* each known complex once, under its full name */
	size_t requested_count;             /* after these come the defaults of consumables */
	const struct scheduler_option *queues;
	const struct scheduler_option *project;
	bool knows_project; /* or that it has none; false if its owner's default is not known */
	const struct config *pe; /* NULL for a serial job */
	int64_t slots;           /* of a range, the least */
	struct origin slots_origin;
};

/* All but -pe. `refusals` gets the causes for which qsub would refuse the job. */
struct sge_job sge_job_read(struct assessment *s, struct queue_fit *refusals);
/* By its full name; NULL if the job neither requests it nor has it by default. */
const struct scheduler_option *sge_job_resource(const struct sge_job *job, const char *name);
/* `resource` is one of the job's. A consumable's default is booked, but meets no queue's limit. */
bool sge_job_has_by_default(const struct sge_job *job, const struct scheduler_option *resource);
/* Whether the complex is FORCED, and the job does not request it. */
bool sge_job_lacks_forced(const struct sge_job *job, const struct config *complex);
/* Whether -q allows the queue, on some host. */
bool sge_job_may_use(const struct sge_job *job, const char *queue_name);
