/* Waits for jobs to end. */
#pragma once

#include "jobs/observe.h"

/*
 * Returns once every job has ended or is stuck, or the scheduler has long been silent; the jobs are
 * then settled. It prints a note when the scheduler falls silent.
 */
void jobs_wait(struct arena *a, const struct site *site, struct job_list *jobs, struct diags *d);
