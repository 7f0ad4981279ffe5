#include "jobs/evidence.h"

#include "backends/common/commands.h"
#include "base/files.h"
#include "base/name_set.h"
#include "base/units.h"
#include "jobs/outputs.h"
#include "jobs/recent.h"

/* Without `proves_absence`, a spool that is out of reach looks like one where nothing has started.
 */
static void read_spool(struct arena *a, struct evidence *e, bool proves_absence)
{
	const struct record *record = e->record;
	struct strings names = { 0 };
	const char *failure = NULL;
	if (proves_absence || record->task_count)
		failure = spool_list_started(a, record, &names);
	else if (record->job_dir)
		e->tasks[0].has_started = task_started_epoch_s(a, record, 0) != 0;
	FOR_EACH (name, &names) {
		int64_t task;
		if (parse_integer(*name, &task) && task >= 0 && task < record_task_total(record))
			e->tasks[task].has_started = true;
	}
	for (int64_t number = 0; number < record_task_total(record); number++) {
		struct task_evidence *task = &e->tasks[number];
		task->has_started |= record->fetched_results[number] != NULL;
		/* A rerun removes the result of the run before. */
		if (task->has_started && (!task->result.weight || record->may_rerun))
			task->result = result_read(a, record, number);
		if (task->result.error)
			failure = arena_printf(a, "cannot read %s: %s",
			    task_file(a, record, number, "result"), strerror(task->result.error));
		/* The spool may go between any two looks, so an absence counts only between two. */
		if (task->has_started && !task->result.weight && record->is_shared && !failure &&
		    !file_exists(task_file(a, record, number, "")))
			failure =
			    arena_printf(a, "cannot read %s", task_file(a, record, number, ""));
	}
	e->spool_failure = failure;
}

/* A task's own word beats the whole job's, and a live one beats an earlier run's end. */
static void index_query(struct evidence *e, const struct status_query *query)
{
	int64_t total = record_task_total(e->record);
	bool is_second_copy = query == &e->second_query;
	const struct task_report *whole = NULL;
	FOR_EACH (report, &query->reports) {
		bool is_whole = report->task == EVERY_TASK;
		if (report->task >= total ||
		    (!is_whole && e->tasks[report->task].runs_in_second_copy != is_second_copy))
			continue;
		const struct task_report **slot =
		    is_whole ? &whole : &e->tasks[report->task].report;
		if (!*slot || job_state_is_final((*slot)->status.state))
			*slot = report;
	}
	for (struct task_evidence *task = e->tasks; task < e->tasks + total; task++)
		if (!task->report && task->runs_in_second_copy == is_second_copy)
			task->report = whole;
}

static void index_reports(struct evidence *e)
{
	for (int64_t task = 0; task < record_task_total(e->record); task++)
		e->tasks[task].report = NULL;
	index_query(e, &e->query);
	if (e->second_copy)
		index_query(e, &e->second_query);
}

bool evidence_is_conclusive(const struct evidence *e, int64_t task)
{
	return e->tasks[task].result.weight >= RESULT_LIMIT &&
	    !(e->record->may_rerun && (task_is_in_queue(&e->tasks[task]) || e->query.failure));
}

static bool needs_queue(const struct evidence *e)
{
	for (int64_t task = 0; task < record_task_total(e->record); task++)
		if (!evidence_is_conclusive(e, task) || e->record->may_rerun)
			return !e->is_answered;
	return false;
}

void evidence_note_cancelling(struct evidence *e, const struct record *record)
{
	int64_t total = record_task_total(e->record);
	e->record->cancelled_epoch_s = record->cancelled_epoch_s;
	e->record->spared_tasks = record->spared_tasks;
	for (int64_t task = 0; task < total; task++)
		e->tasks[task].is_cancelled = record->cancelled_epoch_s != 0;
	FOR_EACH (index, &record->spared_tasks) {
		int64_t task;
		if (parse_integer(*index, &task) && task >= 0 && task < total)
			e->tasks[task].is_cancelled = false;
	}
}

/* A task that we cancelled before it started has nothing to account for. */
static bool needs_accounting(const struct evidence *e)
{
	const struct record *record = e->record;
	for (int64_t task = 0; task < record_task_total(record); task++)
		if (!evidence_is_conclusive(e, task) && !e->tasks[task].report &&
		    (e->tasks[task].has_started || !e->tasks[task].is_cancelled ||
		        !record->is_shared))
			return !e->query.failure && !e->spool_failure;
	return false;
}

/*
 * A script can reach the scheduler twice: by hand, or late after a qsub that timed out. A task is
 * run by the copy that claimed it, and what the other copy did says nothing.
 */
static void find_second_copy(struct arena *a, struct evidence *e)
{
	const struct record *record = e->record;
	for (int64_t number = 0; number < record_task_total(record); number++) {
		struct task_evidence *task = &e->tasks[number];
		struct start_marker marker;
		if (!task->has_started || task->result.weight >= RESULT_LIMIT ||
		    !start_marker_read(a, task_file(a, record, number, "started"), &marker))
			continue;
		const char *claimant = leading_number(a, marker.native_id);
		task->runs_in_second_copy =
		    *claimant && !string_equals(claimant, leading_number(a, record->native_id));
		if (!task->runs_in_second_copy || e->second_copy)
			continue;
		e->second_copy = arena_copy(a, record, sizeof *record);
		e->second_copy->native_id = marker.native_id;
		e->second_copy->accepted_epoch_s = marker.epoch_s;
	}
}

static void follow_second_copy(struct arena *a, const struct site *site, struct evidence *e)
{
	struct status_query *query = &e->second_query;
	const struct status_queries queries = { &query, 1, 1 };
	query->record = e->second_copy;
	e->backend->query(a, site, &queries);
	if (!query->failure && e->backend->query_accounting)
		e->backend->query_accounting(a, site, &queries);
	e->query.failure = e->query.failure ? e->query.failure : query->failure;
	read_spool(a, e, true);
}

/* The queue and the spool agree, so a second look at the spool would add nothing. */
static bool is_plainly_live(const struct evidence *e)
{
	for (const struct task_evidence *task = e->tasks;
	     task < e->tasks + record_task_total(e->record); task++)
		if (!task_is_in_queue(task) || task->report->is_guess || task->result.weight ||
		    task->has_started != (task->report->status.state == STATE_RUNNING))
			return false;
	return true;
}

/* In this order: a task that the queue no longer has wrote its result before. */
static void look_after_queue(struct arena *a, const struct site *site, struct evidence *e)
{
	const struct record *record = e->record;
	index_reports(e);
	for (int64_t task = 0; record->remote_prefix && task < record_task_total(record); task++)
		if (!task_is_in_queue(&e->tasks[task]) && !e->query.failure &&
		    (!e->tasks[task].result.weight || record->may_rerun))
			e->query.failure = outputs_fetch_result(a, site, record, task);
	if (!is_plainly_live(e))
		read_spool(a, e, true);
	if (backend_has(e->backend, BACKEND_NUMBERS_JOBS))
		find_second_copy(a, e);
	if (e->second_copy)
		follow_second_copy(a, site, e);
	index_reports(e);
}

/* Either it waits again, or the wrapper was started again and has refused to run. */
static void note_requeues(struct arena *a, struct evidence *e)
{
	const struct record *record = e->record;
	for (int64_t number = 0; number < record_task_total(record); number++) {
		struct task_evidence *task = &e->tasks[number];
		const struct task_report *report = task->report;
		if (!task->has_started || evidence_is_conclusive(e, number))
			continue;
		bool waits_again = !record->may_rerun && task->had_started && report &&
		    !report->is_guess && (report->task != EVERY_TASK || record->task_count <= 1) &&
		    (report->status.state == STATE_PENDING || report->status.state == STATE_HELD);
		task->was_requeued =
		    waits_again || file_changed_epoch_s(task_file(a, record, number, "requeued"));
	}
}

static void read_start_log(struct arena *a, struct evidence *e)
{
	const char *words = NULL;
	for (int64_t number = 0; number < record_task_total(e->record); number++) {
		struct task_evidence *task = &e->tasks[number];
		if (task->has_started || (task_is_in_queue(task) && !task->report->status.is_stuck))
			continue;
		task->start_words = words = words ? words : start_log_last_words(a, e->record);
		if (!words)
			return;
	}
}

/* `known` keeps each server's list. */
static void note_dead_nodes(
    struct arena *a, const struct site *site, struct evidence *e, struct name_set *known)
{
	const char *place = record_place(e->record);
	const char *server = arena_printf(a, "%s %s", e->backend->name, place ? place : "");
	for (int64_t number = 0; number < record_task_total(e->record); number++) {
		struct task_evidence *task = &e->tasks[number];
		if (!task_is_in_queue(task) || !task->report->status.host)
			continue;
		if (!name_set_get(known, server)) {
			struct strings listed = e->backend->list_dead_hosts(a, site, place);
			name_set_put(known, server, arena_copy(a, &listed, sizeof listed));
		}
		const struct strings *dead_hosts = name_set_get(known, server);
		FOR_EACH (host, dead_hosts)
			task->is_on_dead_node |= string_equals(*host, task->report->status.host);
	}
}

static struct status_queries queries_for(struct arena *a, const struct evidence_list *list,
    const struct backend *backend, bool (*is_needed)(const struct evidence *e))
{
	struct status_queries queries = { 0 };
	FOR_EACH (e, list)
		if ((*e)->backend == backend && is_needed(*e))
			VECTOR_PUSH(a, &queries, &(*e)->query);
	return queries;
}

static void look_before_queue(struct arena *a, struct evidence *e)
{
	size_t total = (size_t)record_task_total(e->record);
	e->query.record = e->record;
	e->record->fetched_results = arena_alloc(a, total * sizeof(const char *));
	e->tasks = arena_alloc(a, total * sizeof *e->tasks);
	evidence_note_cancelling(e, e->record);
	read_spool(a, e, false);
	for (size_t task = 0; task < total; task++)
		e->tasks[task].had_started = e->tasks[task].has_started;
}

void evidence_gather(struct arena *a, const struct site *site, const struct evidence_list *list)
{
	FOR_EACH (e, list)
		look_before_queue(a, *e);
	for (const struct backend *const *backend = backends; *backend; backend++) {
		recent_answer(a, site, *backend, list);
		struct status_queries queries = queries_for(a, list, *backend, needs_queue);
		if (queries.count)
			(*backend)->query(a, site, &queries);
	}
	FOR_EACH (e, list)
		look_after_queue(a, site, *e);
	for (const struct backend *const *backend = backends; *backend; backend++) {
		struct status_queries queries = queries_for(a, list, *backend, needs_accounting);
		if (queries.count && (*backend)->query_accounting)
			(*backend)->query_accounting(a, site, &queries);
	}
	struct name_set dead_hosts = { .arena = a };
	FOR_EACH (entry, list) {
		struct evidence *e = *entry;
		index_reports(e);
		if (backend_has(e->backend, BACKEND_NUMBERS_JOBS))
			note_requeues(a, e);
		if (e->record->is_shared && e->record->job_dir)
			read_start_log(a, e);
		if (e->wants_node_states && e->backend->list_dead_hosts)
			note_dead_nodes(a, site, e, &dead_hosts);
	}
}
