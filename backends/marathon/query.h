/* Marathon keeps no record of an end, so the spool says which instances the job had. */
#pragma once

#include "backends/backend.h"

void marathon_query(struct arena *a, const struct site *site, const struct status_queries *queries);
