/* How jobs stand, and why they ended. */
#pragma once

#include "backends/common/queries.h"

void slurm_take_state(void *context, const struct listed_job *job);
void slurm_query(struct arena *a, const struct site *site, const struct status_queries *queries);
void slurm_query_accounting(
    struct arena *a, const struct site *site, const struct status_queries *queries);
