/* The report for programs: JSON, CSV and Prometheus text, all from one table of metrics. */
#pragma once

#include "cron/report/summary.h"

const char *report_as_json(struct arena *a, const struct summary *summary, unsigned groupings);
const char *report_as_csv(struct arena *a, const struct summary *summary, unsigned groupings);
const char *report_as_prometheus(
    struct arena *a, const struct summary *summary, unsigned groupings);
