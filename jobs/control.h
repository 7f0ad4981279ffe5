/* Cancels, holds and releases jobs, with the same meaning on every back end. */
#pragma once

#include "jobs/observe.h"

/* Start with the job and `problems`. */
struct job_order {
	const struct job_status *job; /* fresh from jobs_settle */
	struct diags problems;
	enum outcome outcome;
	bool is_given;
};

struct job_orders {
	VECTOR_OF(struct job_order *);
};

const char *action_name(enum action action);

/* With as few of the scheduler's commands as it can. Cancelling a job that has ended is no failure.
 */
void control_jobs(
    struct arena *a, const struct site *site, const struct job_orders *orders, enum action action);
/* The same for one. */
enum outcome control_job(struct arena *a, const struct site *site, const struct job_status *job,
    enum action action, struct diags *d);
/* Cancels without waiting for the job's node to confirm. */
enum outcome control_force_cancel(
    struct arena *a, const struct site *site, const struct job_status *job, struct diags *d);
