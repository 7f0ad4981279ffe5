#include "jobs/observe.h"

#include <inttypes.h>
#include <time.h>

#include "backends/common/commands.h"
#include "base/files.h"
#include "base/units.h"
#include "jobs/outputs.h"
#include "jobs/submit.h"
#include "store/result.h"

struct evidence {
	struct job_status *job;
	const struct backend *backend;
	struct status_query query;
	struct result *results;             /* by task */
	bool *has_started;                  /* by task */
	const struct task_report **reports; /* by task; NULL where the scheduler has no word */
	struct status_query second_copy;    /* about another copy of the job that claimed tasks */
	bool *runs_in_second_copy;          /* by task */
	bool has_waited;                    /* for the accounting, for long enough */
	bool is_waiting;
};

/* Listing the directory also makes an NFS client look again. */
static void read_spool(struct arena *a, struct evidence *e)
{
	const struct record *record = e->job->record;
	struct strings names = { 0 };
	if (record->job_dir)
		directory_list(a, path_join(a, record->job_dir, "run"), &names);
	FOR_EACH (name, &names) {
		int64_t task;
		if (parse_integer(*name, &task) && task >= 0 && task < record_task_total(record))
			e->has_started[task] = true;
	}
	for (int64_t task = 0; task < record_task_total(record); task++) {
		e->has_started[task] |= record->fetched_results[task] != NULL;
		if (e->has_started[task] && e->results[task].weight == RESULT_NONE)
			e->results[task] = result_read(a, record, task);
	}
}

/* A task's own word beats the whole job's, and a live one beats an earlier run's end. */
static void index_query(struct evidence *e, const struct status_query *query)
{
	int64_t total = record_task_total(e->job->record);
	bool is_second_copy = query == &e->second_copy;
	const struct task_report *whole = NULL;
	FOR_EACH (report, &query->reports) {
		bool is_whole = report->task == EVERY_TASK;
		if (report->task >= total ||
		    (!is_whole && e->runs_in_second_copy[report->task] != is_second_copy))
			continue;
		const struct task_report **slot = is_whole ? &whole : &e->reports[report->task];
		if (!*slot || job_state_is_final((*slot)->status.state))
			*slot = report;
	}
	for (int64_t task = 0; task < total; task++)
		if (!e->reports[task] && e->runs_in_second_copy[task] == is_second_copy)
			e->reports[task] = whole;
}

static void index_reports(struct evidence *e)
{
	for (int64_t task = 0; task < record_task_total(e->job->record); task++)
		e->reports[task] = NULL;
	index_query(e, &e->query);
	if (e->second_copy.record)
		index_query(e, &e->second_copy);
}

/*
 * A script can reach the scheduler twice: by hand, or late after a qsub that timed out. A task is
 * run by the copy that claimed it, and what the other copy did says nothing.
 */
static void follow_second_copy(struct arena *a, const struct site *site, struct evidence *e)
{
	const struct record *record = e->job->record;
	const char *own_number = leading_number(a, record->native_id);
	for (int64_t task = 0;
	     task < record_task_total(record) && backend_has(e->backend, BACKEND_NUMBERS_JOBS);
	     task++) {
		struct start_marker marker = { 0 };
		e->runs_in_second_copy[task] = e->has_started[task] &&
		    e->results[task].weight < RESULT_LIMIT &&
		    start_marker_read(a, task_file(a, record, task, "started"), &marker) &&
		    string_is_made_of(marker.native_id, DIGITS) &&
		    !string_equals(marker.native_id, own_number);
		if (e->runs_in_second_copy[task] && !e->job->second_copy) {
			e->job->second_copy = arena_copy(a, record, sizeof *record);
			e->job->second_copy->native_id = marker.native_id;
		}
	}
	if (!e->job->second_copy)
		return;
	struct status_queries queries = { 0 };
	e->second_copy.record = e->job->second_copy;
	VECTOR_PUSH(a, &queries, &e->second_copy);
	e->backend->query(a, site, &queries);
	if (!e->second_copy.failure && e->backend->query_accounting)
		e->backend->query_accounting(a, site, &e->second_copy);
	e->query.failure = e->query.failure ? e->query.failure : e->second_copy.failure;
	read_spool(a, e);
	index_reports(e);
}

static bool has_open_task(const struct evidence *e)
{
	for (int64_t task = 0; task < record_task_total(e->job->record); task++)
		if (e->results[task].weight < RESULT_LIMIT && !e->reports[task])
			return true;
	return false;
}

static struct task_status ended(enum job_state state, const char *reason, bool is_settled)
{
	return (struct task_status){ .state = state, .reason = reason, .is_settled = is_settled };
}

/* The task has left the queue, and the scheduler has said how. */
static struct task_status status_from_report(
    struct arena *a, const struct evidence *e, int64_t task)
{
	const struct task_report *report = e->reports[task];
	const struct result *result = &e->results[task];
	struct task_status status = report->status;
	bool is_scheduler_limit = report->is_verdict && status.state == STATE_FAILED;

	if (e->job->record->cancelled_epoch_s && !is_scheduler_limit &&
	    (result->weight || status.state != STATE_DONE))
		status = ended(STATE_CANCELLED, "cancelled on request", true);
	else if (!report->is_verdict && result->weight == RESULT_STOPPED)
		status = ended(STATE_CANCELLED, result->status.reason, true);
	else if (!report->is_verdict && result->weight)
		status = result->status;
	else if (status.state == STATE_FAILED && !status.reason)
		status.reason = reason_exit(a, status.exit_code);
	if (!report->is_verdict && e->job->record->is_shared && !e->has_started[task] &&
	    status.state != STATE_CANCELLED)
		status.reason = reason_join(
		    a, status.reason, "the job left nothing in spool_dir: do the nodes see it?");
	if (!report->is_verdict && e->job->record->remote_prefix && !result->weight &&
	    status.state != STATE_CANCELLED)
		status.reason = reason_join(a, status.reason,
		    "the job left no result at output_uri: can the nodes write there?");
	status.host = status.host ? status.host : result->status.host;
	status.is_settled = true;
	return status;
}

/* The task has left the queue, and the accounting has nothing, or nothing yet. */
static struct task_status status_without_report(struct evidence *e, int64_t task)
{
	const struct record *record = e->job->record;
	struct task_status status = e->results[task].status;
	if (record->cancelled_epoch_s)
		return ended(STATE_CANCELLED, "cancelled on request", true);
	if (!record->key)
		return ended(STATE_UNKNOWN,
		    "the scheduler and its accounting have no word of this job", false);

	bool has_never_started = record->is_shared && !e->has_started[task];
	bool is_over = e->has_waited || !e->backend->query_accounting;
	e->is_waiting = true;
	status.is_settled = is_over;
	if (e->results[task].weight == RESULT_SIGNAL || (e->results[task].weight && is_over))
		return status;
	if (has_never_started && (is_over || e->query.has_left))
		return ended(STATE_CANCELLED, "removed from the queue before it started", is_over);
	if (!is_over)
		return ended(STATE_UNKNOWN,
		    "it has left the queue; waiting for its accounting record", false);
	if (!record->is_shared)
		return ended(STATE_FAILED,
		    "it left the queue with no result and no accounting record", false);
	return ended(STATE_FAILED,
	    "killed before it could record a result; there is no accounting record", false);
}

static struct task_status status_of_task(struct arena *a, struct evidence *e, int64_t task)
{
	const struct result *result = &e->results[task];
	const struct task_report *report = e->reports[task];
	struct task_status status = result->status;
	if (result->weight >= RESULT_LIMIT) {
		status.is_settled = true;
		return status;
	}
	if (report && !job_state_is_final(report->status.state))
		return report->status;
	if (report)
		return status_from_report(a, e, task);
	if (!e->query.failure)
		return status_without_report(e, task);
	e->job->has_failed_query = true;
	return ended(STATE_UNKNOWN, e->query.failure, false);
}

static struct task_status sum_up(
    struct arena *a, const struct record *record, const struct task_statuses *tasks)
{
	static const enum job_state precedence[] = { STATE_RUNNING, STATE_PENDING, STATE_HELD,
		STATE_UNKNOWN, STATE_FAILED, STATE_CANCELLED, STATE_DONE };
	if (!record->task_count)
		return tasks->items[0];

	struct task_status whole = { 0 };
	struct text counts = { .arena = a };
	for (size_t i = 0; i < COUNT_OF(precedence); i++) {
		int64_t count = 0;
		FOR_EACH (task, tasks)
			if (task->state == precedence[i] && count++ == 0 && !counts.length)
				whole = *task;
		if (count)
			text_add_item(&counts, ", ",
			    arena_printf(
			        a, "%" PRId64 " %s", count, job_state_name(precedence[i])));
	}
	if (whole.reason)
		text_add_item(&counts, "; ", whole.reason);
	whole.reason = text_string(&counts);
	whole.host = NULL;
	FOR_EACH (task, tasks)
		whole.is_settled &= task->is_settled;
	return whole;
}

static void note_progress(const struct evidence *e)
{
	struct job_status *job = e->job;
	struct record *record = job->record;
	struct record before = *record;
	if (!record->key || job->has_failed_query)
		return;
	if (e->is_waiting != (record->missing_epoch_s != 0))
		record->missing_epoch_s = e->is_waiting ? time(NULL) : 0;
	if (job_state_is_final(job->whole.state) && !record->ended_epoch_s)
		record->ended_epoch_s = time(NULL);
	if (job->whole.is_settled)
		record->ended = job->tasks;
	job->has_started = e->has_started;
	job->has_news = record->ended.count || record->missing_epoch_s != before.missing_epoch_s ||
	    record->ended_epoch_s != before.ended_epoch_s;
}

/* Another process may have asked for cancelling since the record was read. */
static void refresh_cancellation(struct arena *a, struct record *record)
{
	const struct record *stored = record_reload(a, record);
	if (stored)
		record->cancelled_epoch_s = stored->cancelled_epoch_s;
}

static void fetch_remote_results(struct arena *a, const struct site *site, struct evidence *e)
{
	const struct record *record = e->job->record;
	for (int64_t task = 0; record->remote_prefix && task < record_task_total(record); task++) {
		bool is_live =
		    e->reports[task] && !job_state_is_final(e->reports[task]->status.state);
		if (!is_live && !e->results[task].weight && !e->query.failure)
			e->query.failure = outputs_fetch_result(a, site, record, task);
	}
}

static void conclude(struct arena *a, const struct site *site, struct evidence *e)
{
	struct job_status *job = e->job;
	struct record *record = job->record;
	index_reports(e);
	fetch_remote_results(a, site, e);
	read_spool(a, e);
	follow_second_copy(a, site, e);
	if (has_open_task(e) && !e->query.failure && e->backend->query_accounting) {
		e->backend->query_accounting(a, site, &e->query);
		index_reports(e);
	}
	refresh_cancellation(a, record);

	e->has_waited = record->missing_epoch_s &&
	    time(NULL) - record->missing_epoch_s >= site->site_settle_seconds.number;
	for (int64_t task = 0; task < record_task_total(record); task++)
		VECTOR_PUSH(a, &job->tasks, status_of_task(a, e, task));
	job->whole = sum_up(a, record, &job->tasks);
	note_progress(e);
}

/* Returns false if there is nothing to ask a scheduler, and the status is set. */
static bool open_case(struct arena *a, const struct site *site, struct evidence *e)
{
	struct job_status *job = e->job;
	struct record *record = job->record;
	size_t total = (size_t)record_task_total(record);
	struct diags problems = { .arena = a };
	*job = (struct job_status){ .record = record, .tasks = record->ended };
	if (job->tasks.count) {
		job->whole = sum_up(a, record, &job->tasks);
		return false;
	}
	e->backend = backend_named(record->backend);
	if (!e->backend ||
	    (!record->native_id && submit_trace(a, site, record, &problems) != SEARCH_FOUND)) {
		job->has_failed_query = problems.error_count > 0;
		job->whole.reason = e->backend
		    ? "its submission was cut short; repeat it with the same --id"
		    : "there is no such back end";
		return false;
	}
	e->query.record = record;
	record->fetched_results = arena_alloc(a, total * sizeof(const char *));
	e->results = arena_alloc(a, total * sizeof *e->results);
	e->has_started = arena_alloc(a, total * sizeof *e->has_started);
	e->runs_in_second_copy = arena_alloc(a, total * sizeof *e->runs_in_second_copy);
	e->reports = arena_alloc(a, total * sizeof(const struct task_report *));
	read_spool(a, e);
	return true;
}

void jobs_observe(struct arena *a, const struct site *site, struct job_status *jobs, size_t count)
{
	struct {
		VECTOR_OF(struct evidence);
	} open = { 0 };
	for (size_t i = 0; i < count; i++) {
		struct evidence evidence = { .job = &jobs[i] };
		if (open_case(a, site, &evidence))
			VECTOR_PUSH(a, &open, evidence);
	}
	for (const struct backend *const *row = backends; *row; row++) {
		const struct backend *backend = *row;
		struct status_queries queries = { 0 };
		FOR_EACH (e, &open)
			if (e->backend == backend && has_open_task(e))
				VECTOR_PUSH(a, &queries, &e->query);
		if (queries.count)
			backend->query(a, site, &queries);
	}
	FOR_EACH (e, &open)
		conclude(a, site, e);
}
