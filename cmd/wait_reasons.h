/* Why jobs wait, where the scheduler's list of jobs does not tell. */
#pragma once

#include "jobs/observe.h"

/* Asks each back end at most once, and only about pending jobs that have no reason yet. */
void wait_reasons_add(struct arena *a, const struct site *site, struct job_list *jobs);
