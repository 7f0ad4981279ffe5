/* Runs the job's script on this machine, with no scheduler. The contracts are in backend.h. */
#pragma once

#include "backends/common/commands.h"

/* In the job's directory; the script does not start while it exists. */
#define LOCAL_HOLD_FILE "held"

const struct submission *local_render(
    struct arena *a, const struct prepared_job *prepared, struct diags *d);
enum outcome local_submit(struct arena *a, const struct submit_call *submit_call, struct diags *d);
enum search local_find(
    struct arena *a, const struct site *site, struct record *record, struct diags *d);
void local_query(struct arena *a, const struct site *site, const struct status_queries *queries);
enum outcome local_control(struct arena *a, const struct site *site, const struct record *record,
    enum action action, struct diags *d);
