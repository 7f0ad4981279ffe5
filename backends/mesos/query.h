/* Finding, following and cancelling jobs after their submitter has detached. */
#pragma once

#include "backends/backend.h"

void mesos_query(struct arena *a, const struct site *site, const struct status_queries *queries);
void mesos_query_accounting(
    struct arena *a, const struct site *site, const struct status_queries *queries);
enum search mesos_find(struct arena *a, const struct site *site, struct record *record,
    struct name_set *tag_lists, struct diags *d);
enum outcome mesos_control(struct arena *a, const struct site *site, const struct record *record,
    enum action action, struct diags *d);
