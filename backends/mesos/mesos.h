/* Mesos, with one framework for each job. */
#pragma once

#include "backends/backend.h"

const struct submission *mesos_render(
    struct arena *a, const struct prepared_job *prepared, struct diags *d);
enum outcome mesos_submit(struct arena *a, const struct submit_call *submit_call, struct diags *d);
enum search mesos_find(
    struct arena *a, const struct site *site, struct record *record, struct diags *d);
void mesos_query(struct arena *a, const struct site *site, const struct status_queries *queries);
void mesos_query_accounting(struct arena *a, const struct site *site, struct status_query *query);
enum outcome mesos_control(struct arena *a, const struct site *site, const struct record *record,
    enum action action, struct diags *d);
enum outcome mesos_fetch_outputs(struct arena *a, const struct site *site,
    const struct record *record, int64_t task, struct diags *d);
