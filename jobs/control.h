/* Cancels, holds and releases jobs, with the same meaning on every back end. */
#pragma once

#include "jobs/observe.h"

const char *action_name(enum action action);

/* `job` is fresh from jobs_settle. Cancelling a job that has ended is no failure. */
enum outcome control_job(struct arena *a, const struct site *site, const struct job_status *job,
    enum action action, struct diags *d);
/* Cancels without waiting for the job's node to confirm. */
enum outcome control_force_cancel(
    struct arena *a, const struct site *site, const struct job_status *job, struct diags *d);
