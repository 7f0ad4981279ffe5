#include "backends/common/queries.h"

#include <stdlib.h>

#include "backends/common/commands.h"
#include "base/units.h"

static struct query_batch *batch_with_room(
    struct arena *a, struct query_batches *batches, const char *place, size_t max_count)
{
	FOR_EACH (batch, batches)
		if ((*batch)->queries.count < max_count &&
		    string_equals_or_both_null(place, (*batch)->place))
			return *batch;
	struct query_batch batch = { a, place, .by_number.arena = a };
	VECTOR_PUSH(a, batches, arena_copy(a, &batch, sizeof batch));
	return batches->items[batches->count - 1];
}

struct query_batches queries_in_batches(
    struct arena *a, const struct status_queries *all, size_t max_count)
{
	struct query_batches batches = { 0 };
	FOR_EACH (query, all) {
		const struct record *record = (*query)->record;
		const char *number = leading_number(a, record->native_id);
		/* No job has such an id, and a scheduler would take it for a name. */
		if (!*number)
			continue;
		struct query_batch *batch =
		    batch_with_room(a, &batches, record_place(record), max_count);
		struct status_queries *same = name_set_get(&batch->by_number, number);
		if (!same) {
			same = ARENA_NEW(a, struct status_queries);
			name_set_put(&batch->by_number, number, same);
			strings_add(a, &batch->numbers, number);
		}
		VECTOR_PUSH(a, same, *query);
		VECTOR_PUSH(a, &batch->queries, *query);
	}
	return batches;
}

const struct status_queries *batch_queries_about(
    const struct query_batch *batch, const char *number)
{
	static const struct status_queries none;
	const struct status_queries *same = name_set_get(&batch->by_number, number);
	return same ? same : &none;
}

void queries_fail(const struct status_queries *queries, const char *words)
{
	FOR_EACH (query, queries)
		(*query)->failure = words;
}

bool query_is_about(struct status_query *query, const struct listed_job *job, bool is_history)
{
	enum job_match match = job_match(query->record, job);
	query->is_taken |=
	    match == MATCH_LATER || (match == MATCH_OTHER && !is_history && query->record->key);
	bool is_it = match == MATCH_SAME || match == MATCH_UNSURE;
	query->is_of_stranger |= !is_it && !is_history;
	return is_it;
}

/* `tasks` is like "2,3,6-9:1", counted from 1. */
static void add_for_tasks(
    struct arena *a, struct status_query *query, const char *tasks, struct task_report report)
{
	for (char *next = NULL; strspn(tasks, DIGITS); tasks = next + (*next == ',')) {
		int64_t first = strtoll(tasks, &next, 10);
		int64_t last = *next == '-' ? strtoll(next + 1, &next, 10) : first;
		int64_t step = *next == ':' ? strtoll(next + 1, &next, 10) : 1;
		int64_t total = query->record->task_count;
		step = smaller_of(larger_of(step, 1), total);
		for (int64_t number = larger_of(first, 1); number <= smaller_of(last, total);
		     number += step) {
			report.task = number - 1;
			VECTOR_PUSH(a, &query->reports, report);
		}
	}
}

void query_add_report(struct arena *a, struct status_query *query, const struct listed_job *job,
    struct task_report report)
{
	const char *index = strchr(job->id, '[');
	const char *tasks = index ? index + 1 : job->task;
	if (report.status.reason)
		report.status.reason = arena_strdup(a, report.status.reason);
	if (*job->host)
		report.status.host = arena_strdup(a, job->host);
	if (*job->queue)
		report.queue = arena_strdup(a, job->queue);
	report.task = EVERY_TASK;
	if (query->record->task_count > 1 && strspn(tasks + (*tasks == '['), DIGITS))
		add_for_tasks(a, query, tasks + (*tasks == '['), report);
	else
		VECTOR_PUSH(a, &query->reports, report);
}

struct task_report report_of_exit(int exit_code)
{
	return (struct task_report){ .status = { .state = exit_code ? STATE_FAILED : STATE_DONE,
		                         .has_exit_code = true,
		                         .exit_code = exit_code } };
}

struct task_report report_of_verdict(enum job_state state, const char *reason)
{
	return (struct task_report){ .status = { .state = state, .reason = reason },
		.is_verdict = true };
}

struct task_report report_of_kill(const struct record *record, int exit_code)
{
	/* Where no wrapper can say that it was told to stop, qdel is by far the likeliest cause. */
	if (!record->is_shared && !record->remote_prefix)
		return report_of_verdict(STATE_CANCELLED, REASON_DELETED);
	struct task_report report = report_of_exit(exit_code);
	report.may_be_deletion = true;
	return report;
}
