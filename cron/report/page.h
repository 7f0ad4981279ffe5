/* The report as one HTML page. */
#pragma once

#include "cron/report/summary.h"

/* One HTML page that needs no other file and no script. */
const char *report_as_page(
    struct arena *a, const struct summary *summary, unsigned groupings, const char *title);
