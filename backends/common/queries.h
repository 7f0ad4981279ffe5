/* Answering status queries from a scheduler's list of jobs. */
#pragma once

#include "backends/backend.h"
#include "backends/common/job_match.h"
#include "base/name_set.h"

/* Queries that one command can answer: about one cluster or server, and not too many. */
struct query_batch {
	struct arena *arena;
	const char *place;
	struct status_queries queries;
	struct strings numbers; /* each once */
	struct name_set by_number;
};

struct query_batches {
	VECTOR_OF(struct query_batch *);
};

struct query_batches queries_in_batches(
    struct arena *a, const struct status_queries *all, size_t max_count);
/* Several records may have had the number. */
const struct status_queries *batch_queries_about(
    const struct query_batch *batch, const char *number);
void queries_fail(const struct status_queries *queries, const char *words);

/*
 * Whether the listed job is the query's, as far as can be told. If not, it may show that the number
 * is taken; but a history also has the jobs that had the number before.
 */
bool query_is_about(struct status_query *query, const struct listed_job *job, bool is_history);
/* Adds a copy of the report, with the job's host, for each task that the job stands for. */
void query_add_report(struct arena *a, struct status_query *query, const struct listed_job *job,
    struct task_report report);

/* A job that ended by itself with this code. */
struct task_report report_of_exit(int exit_code);
/* A job that the scheduler ended. */
struct task_report report_of_verdict(enum job_state state, const char *reason);
/* A job that died of the signal that qdel sends, and that anyone else may send too. */
struct task_report report_of_kill(const struct record *record, int exit_code);
