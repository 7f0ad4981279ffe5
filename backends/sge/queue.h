/* What qstat says of jobs. */
#pragma once

#include "backends/common/queries.h"

void sge_take_state(void *context, const struct listed_job *job);
void sge_query(struct arena *a, const struct site *site, const struct status_queries *queries);
