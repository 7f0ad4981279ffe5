/* A summary as text for people and for programs. */
#pragma once

#include "cron/report/summary.h"

/* `groupings` has a bit for each enum grouping to show. */
const char *report_as_table(struct arena *a, const struct summary *summary, unsigned groupings);
const char *report_as_json(struct arena *a, const struct summary *summary, unsigned groupings);
const char *report_as_csv(struct arena *a, const struct summary *summary, unsigned groupings);
const char *report_as_prometheus(
    struct arena *a, const struct summary *summary, unsigned groupings);
/* One HTML page that needs no other file and no script. */
const char *report_as_page(
    struct arena *a, const struct summary *summary, unsigned groupings, const char *title);
