/* qsub, qdel, qhold and qrls. */
#pragma once

#include "backends/common/commands.h"

enum outcome sge_submit(struct arena *a, const struct submit_call *submit_call, struct diags *d);
enum outcome sge_control_many(struct arena *a, const struct site *site,
    const struct records *records, enum action action, struct diags *d);
enum outcome sge_control(struct arena *a, const struct site *site, const struct record *record,
    enum action action, struct diags *d);
enum outcome sge_force_cancel(
    struct arena *a, const struct site *site, const struct record *record, struct diags *d);
struct strings sge_list_dead_hosts(struct arena *a, const struct site *site, const char *place);
/* One of the scheduler's commands, with the site's bin_dir, environment and deadline. */
struct child sge_command(struct arena *a, const struct site *site, const char *const *argv);
/* Whether a command failed for want of the master. */
bool sge_is_out_of_reach(const struct child_result *result);
