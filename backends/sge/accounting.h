/* What qacct says of jobs that have ended. The failure codes are in sge_status(5). */
#pragma once

#include "backends/common/queries.h"

void sge_query_accounting(
    struct arena *a, const struct site *site, const struct status_queries *queries);
