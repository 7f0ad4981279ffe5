/* How jobs stand, and why they ended. */
#pragma once

#include "backends/common/queries.h"

void pbs_take_state(void *batch, const struct listed_job *job);
void pbs_query(struct arena *a, const struct site *site, const struct status_queries *queries);
void pbs_query_accounting(
    struct arena *a, const struct site *site, const struct status_queries *queries);
/* Of a Torque array: how many tasks come before those that may not exist yet. */
int64_t pbs_count_created_tasks(
    struct arena *a, const struct site *site, const struct record *record);
