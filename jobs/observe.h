/* How jobs stand: the wrapper's results, the scheduler's queue and its accounting, weighed
 * together. */
#pragma once

#include "backends/backend.h"

struct job_status {
	struct record *record; /* set by the caller */
	struct task_status whole;
	struct task_statuses tasks; /* one even for a job that is no array */
	bool has_failed_query;      /* so `unknown` says nothing about the job */
	struct record
	    *second_copy; /* of the job in the scheduler, that runs tasks of it; seldom set */
	const bool *has_started; /* by task; NULL if the record alone told how the job stands */
	bool has_news;           /* the record now says more than the stored one */
};

struct job_list {
	VECTOR_OF(struct job_status);
};

/* Fills in the statuses, asking each scheduler as seldom as it can. It changes nothing outside. */
void jobs_observe(struct arena *a, const struct site *site, struct job_status *jobs, size_t count);
