/* Grid Engine. The contracts are in backend.h. */
#pragma once

#include "backends/common/commands.h"

const struct submission *sge_render(
    struct arena *a, const struct prepared_job *prepared, struct diags *d);
enum outcome sge_submit(struct arena *a, const struct submit_call *submit_call, struct diags *d);
void sge_query(struct arena *a, const struct site *site, const struct status_queries *queries);
enum outcome sge_control(struct arena *a, const struct site *site, const struct record *record,
    enum action action, struct diags *d);
void sge_query_accounting(struct arena *a, const struct site *site, struct status_query *query);

/* One of the scheduler's commands, with the site's bin_dir, environment and deadline. */
struct child sge_command(struct arena *a, const struct site *site, const char *const *argv);
