/* The jobs that a command is about, and how they stand. */
#pragma once

#include "cmd/command.h"
#include "jobs/observe.h"

/* The jobs whose ids are the operands, with their statuses. */
enum outcome job_list_from_operands(const struct invocation *call, struct job_list *jobs);
/* The same for all the account's jobs, the oldest first. */
enum outcome job_list_of_account(const struct invocation *call, struct job_list *jobs);

/* What a job that is done has to say of its outputs: of an array, the first task that has. */
const char *job_remark(const struct job_status *job);

/* Returns once every job has ended or is stuck, and reports those that did not succeed. */
enum outcome job_list_await(const struct invocation *call, struct job_list *jobs);

/* Settles the jobs; a dry run only observes them. */
void job_list_find_statuses(const struct invocation *call, struct job_status *jobs, size_t count);
