/* What running jobs have used so far. */
#pragma once

#include "cron/report/summary.h"
#include "cron/run.h"

/* Asks the site's scheduler. */
enum outcome running_jobs_read(const struct cron_run *run, struct summary *summary);

/* These two leave the summary as it is if the scheduler does not answer. */
void running_jobs_fill_timeline(const struct cron_run *run, struct summary *summary);
void waiting_jobs_count(const struct cron_run *run, struct summary *summary);
