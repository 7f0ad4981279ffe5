/* sbatch, scancel and scontrol. */
#pragma once

#include "backends/common/commands.h"

enum outcome slurm_submit(struct arena *a, const struct submit_call *submit_call, struct diags *d);
enum outcome slurm_control_many(struct arena *a, const struct site *site,
    const struct records *records, enum action action, struct diags *d);
enum outcome slurm_control(struct arena *a, const struct site *site, const struct record *record,
    enum action action, struct diags *d);
/* One of the scheduler's commands, with the site's bin_dir, environment and deadline. */
struct child slurm_command(struct arena *a, const struct site *site, const char *const *argv);
/* The same, for the jobs of one cluster. NULL is the local one, whatever the environment says. */
struct child slurm_command_at(
    struct arena *a, const struct site *site, const char *cluster, const char *const *argv);
