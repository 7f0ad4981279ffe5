/* Weighs the evidence about a task. docs/jobs.md says what each state needs. */
#pragma once

#include "jobs/evidence.h"

#define REASON_DEAD_NODE "its node does not answer"

struct task_verdict {
	struct task_status status;
	bool is_waiting;       /* for a result or an accounting record that may be late */
	bool has_failed_query; /* so the state is unknown */
	bool may_still_run;    /* though the scheduler has lost or requeued it */
};

/* `has_waited`: the job has been waiting for site.settle_seconds. */
struct task_verdict verdict_of_task(
    struct arena *a, const struct evidence *e, int64_t task, bool has_waited);
/* The status of an array, or of the one task of any other job. */
struct task_status verdict_of_job(
    struct arena *a, const struct record *record, const struct task_statuses *tasks);
