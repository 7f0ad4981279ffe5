/* A job is a detached `sh SCRIPT`, and its number is that process's. */
#pragma once

#include "backends/backend.h"

enum outcome local_submit(struct arena *a, const struct submit_call *submit_call, struct diags *d);
enum search local_find(struct arena *a, const struct site *site, struct record *record,
    struct name_set *tag_lists, struct diags *d);
void local_query(struct arena *a, const struct site *site, const struct status_queries *queries);
enum outcome local_control(struct arena *a, const struct site *site, const struct record *record,
    enum action action, struct diags *d);
