/* Acts on what observing has found. */
#pragma once

#include "jobs/observe.h"

/*
 * Observes the jobs. Once one has ended for certain, its record keeps how, what a killed job wrote
 * is moved to its output directory, and the scheduler may forget it.
 */
void jobs_settle(struct arena *a, const struct site *site, struct job_status *jobs, size_t count);
