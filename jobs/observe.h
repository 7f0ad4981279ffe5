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
	    *second_copy; /* another copy in the scheduler that runs tasks of it; seldom set */
};

/*
 * Fills in the statuses, asking each scheduler as seldom as it can. Once a job has ended for
 * certain, its record keeps how, and what a killed job wrote is moved to its output directory.
 */
void status_find(struct arena *a, const struct site *site, struct job_status *jobs, size_t count);
