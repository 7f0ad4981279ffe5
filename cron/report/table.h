/* The report for a terminal. */
#pragma once

#include "cron/report/summary.h"

/* `groupings` has a bit for each enum grouping to show. */
const char *report_as_table(struct arena *a, const struct summary *summary, unsigned groupings);
