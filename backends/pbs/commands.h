/* qsub, qdel, qhold and qrls. The two families number their errors differently, so words decide. */
#pragma once

#include "backends/common/commands.h"

enum outcome pbs_submit(struct arena *a, const struct submit_call *submit_call, struct diags *d);
enum outcome pbs_control_many(struct arena *a, const struct site *site,
    const struct records *records, enum action action, struct diags *d);
enum outcome pbs_control(struct arena *a, const struct site *site, const struct record *record,
    enum action action, struct diags *d);
enum outcome pbs_force_cancel(
    struct arena *a, const struct site *site, const struct record *record, struct diags *d);
struct strings pbs_list_dead_hosts(struct arena *a, const struct site *site, const char *place);
/* One of the scheduler's commands, with the site's bin_dir, environment and deadline. */
struct child pbs_command(struct arena *a, const struct site *site, const char *const *argv);
bool pbs_is_openpbs(const struct site *site);
/* The id that commands take: an array's has []. */
const char *pbs_job_argument(struct arena *a, const struct record *record);
