/* What running jobs have used so far. */
#pragma once

#include "cron/report/summary.h"
#include "cron/run.h"

/* Asks the site's scheduler. */
enum outcome running_jobs_read(const struct cron_run *run, struct summary *summary);
