/* Finding out how some jobs stand, and waiting for them. */
#pragma once

#include "cmd/command.h"
#include "jobs/observe.h"

/* What a job that is done has to say of its outputs: of an array, the first task that has. */
const char *job_remark(const struct job_status *job);

/* Returns once every job has ended or is stuck, and reports those that did not succeed. */
enum outcome job_list_await(const struct invocation *call, struct job_list *jobs);

/* Settles the jobs; a dry run only observes them. */
void job_list_find_statuses(const struct invocation *call, struct job_status *jobs, size_t count);
