#include "jobs/control.h"

#include <time.h>

#include "base/units.h"
#include "jobs/events.h"
#include "jobs/settle.h"
#include "jobs/verdict.h"

const char *action_name(enum action action)
{
	static const char *const names[] = { "cancel", "hold", "release" };
	return names[action];
}

static void copy_cancellation(struct record *stored, const struct record *wanted)
{
	stored->cancelled_epoch_s = wanted->cancelled_epoch_s;
	stored->spared_tasks = wanted->spared_tasks;
}

/* Tasks that have ended by themselves, and whose results alone would not show that. */
static struct strings tasks_to_spare(struct arena *a, const struct job_status *job)
{
	const struct evidence *e = job->evidence;
	struct strings spared = { 0 };
	for (int64_t task = 0; task < record_task_total(job->record); task++) {
		enum job_state state = job->tasks.items[task].state;
		bool awaits_accounting = state == STATE_UNKNOWN && e->tasks[task].has_started &&
		    backend_has(e->backend, BACKEND_NUMBERS_JOBS);
		if ((state == STATE_FAILED || awaits_accounting) &&
		    !evidence_is_conclusive(e, task))
			strings_add(a, &spared, format_integer(a, task));
	}
	return spared;
}

/* The scheduler has answered and no longer lists the job, but its accounting is behind. */
static bool has_just_left(const struct job_status *job)
{
	return job->whole.state == STATE_UNKNOWN && !job->has_failed_query &&
	    job->record->missing_epoch_s;
}

static void copy_orders(struct record *stored, const struct record *wanted)
{
	stored->orders = wanted->orders;
}

static void note_order(
    struct arena *a, const struct site *site, struct record *record, enum action action)
{
	enum { MAX_ORDERS = 20 };
	struct strings orders = { 0 };
	for (size_t i = record->orders.count >= MAX_ORDERS; i < record->orders.count; i++)
		strings_add(a, &orders, record->orders.items[i]);
	strings_add(a, &orders,
	    arena_printf(a, "%s %s %s", format_integer(a, time(NULL)), action_participle(action),
	        event_actor(site)));
	record->orders = orders;
	event_log_order(a, site, record, action);
	record_update(a, record, copy_orders);
}

/* Only a copy that was seen in the queue is told, since the other's number may be a stranger's. */
static enum outcome tell_scheduler(struct arena *a, const struct site *site,
    const struct job_status *job, enum action action, bool is_forced, struct diags *d)
{
	const struct evidence *e = job->evidence;
	const struct status_query *copies[] = { &e->query, &e->second_query };
	enum outcome outcome = OUTCOME_OK;
	for (size_t i = 0; i < COUNT_OF(copies); i++) {
		bool is_wanted = i == 0 && !e->second_copy;
		FOR_EACH (report, &copies[i]->reports)
			is_wanted |= !job_state_is_final(report->status.state);
		if (is_wanted)
			outcome = outcome_combine(outcome,
			    is_forced && e->backend->force_cancel
			        ? e->backend->force_cancel(a, site, copies[i]->record, d)
			        : e->backend->control(a, site, copies[i]->record, action, d));
	}
	listing_cache_outdate(a, job->record);
	if (outcome == OUTCOME_OK || outcome == OUTCOME_UNKNOWN)
		note_order(a, site, job->record, action);
	return outcome;
}

static bool is_on_dead_node(const struct job_status *job)
{
	for (int64_t task = 0; task < record_task_total(job->record); task++)
		if (job->evidence->tasks[task].is_on_dead_node)
			return true;
	return false;
}

/* Recorded first, so that nobody who sees the job die takes it for a failure. */
static void announce_cancelling(struct arena *a, const struct job_status *job)
{
	struct record *record = job->record;
	if (!record->cancelled_epoch_s)
		record->spared_tasks = tasks_to_spare(a, job);
	record->cancelled_epoch_s = time(NULL);
	record_update(a, record, copy_cancellation);
}

static void take_back_cancelling(struct arena *a, struct record *record, int64_t earlier_epoch_s)
{
	record->cancelled_epoch_s = earlier_epoch_s;
	record_update(a, record, copy_cancellation);
}

static enum outcome cancel(struct arena *a, const struct site *site, const struct job_status *job,
    bool is_forced, struct diags *d)
{
	struct record *record = job->record;
	int64_t earlier_epoch_s = record->cancelled_epoch_s;
	announce_cancelling(a, job);

	struct diags problems = diags_scratch(d);
	enum outcome outcome = tell_scheduler(a, site, job, ACTION_CANCEL, is_forced, &problems);
	if (outcome != OUTCOME_OK && outcome != OUTCOME_UNKNOWN)
		take_back_cancelling(a, record, earlier_epoch_s);
	if (outcome == OUTCOME_REFUSED) {
		struct job_status now = { .record = record };
		jobs_settle(a, site, &now, 1);
		if (job_state_is_final(now.whole.state) || has_just_left(&now))
			return OUTCOME_OK; /* it ended just before */
	}
	diags_append(d, &problems);
	if (!is_forced && is_on_dead_node(job)) {
		diag_warning(d, NOWHERE, "dead-node",
		    "%s stays in the queue while " REASON_DEAD_NODE, record_id(a, record));
		diag_hint(d, "cancel --force removes it");
	}
	return outcome;
}

static enum outcome control(struct arena *a, const struct site *site, const struct job_status *job,
    enum action action, bool is_forced, struct diags *d)
{
	struct record *record = job->record;
	const char *id = record_id(a, record);
	enum job_state state = job->whole.state;
	if (record->damage && !record_report_damage(record, d))
		return OUTCOME_NO_INPUT;
	if (job_state_is_final(state) && action == ACTION_CANCEL) {
		diag_note(d, NOWHERE, "already-ended", "%s has already ended: it is %s", id,
		    job_state_name(state));
		return OUTCOME_OK;
	}
	/* A job on an agent that is out of reach must not go on when the agent returns. */
	if (action == ACTION_CANCEL && record->key && record->native_id && !job->has_failed_query &&
	    backend_has(backend_named(record->backend), BACKEND_LOSES_SIGHT_OF_JOBS))
		return cancel(a, site, job, is_forced, d);
	if (action == ACTION_CANCEL && has_just_left(job)) {
		diag_note(d, NOWHERE, "already-ended", "%s has already left the queue", id);
		return OUTCOME_OK;
	}
	if (job_state_is_final(state) || state == STATE_UNKNOWN) {
		diag_error(d, NOWHERE,
		    job->has_failed_query ? "scheduler-unavailable" : "not-in-queue",
		    "cannot %s %s: %s", action_name(action), id,
		    state == STATE_UNKNOWN ? job->whole.reason : "it has ended");
		return job->has_failed_query ? OUTCOME_TRY_LATER : OUTCOME_REFUSED;
	}
	if (action == ACTION_CANCEL)
		return cancel(a, site, job, is_forced, d);
	if (action == ACTION_HOLD && state == STATE_RUNNING)
		diag_note(d, NOWHERE, "already-running",
		    "%s has started; a hold stops only what is still waiting", id);
	return tell_scheduler(a, site, job, action, false, d);
}

enum outcome control_job(struct arena *a, const struct site *site, const struct job_status *job,
    enum action action, struct diags *d)
{
	return control(a, site, job, action, false, d);
}

enum outcome control_force_cancel(
    struct arena *a, const struct site *site, const struct job_status *job, struct diags *d)
{
	return control(a, site, job, ACTION_CANCEL, true, d);
}

/* One that needs no remark and no care of its own. */
static bool is_plain(const struct job_status *job, enum action action)
{
	const struct evidence *e = job->evidence;
	return e && e->backend->control_many && !job->record->task_count && !e->second_copy &&
	    !job->record->cancelled_epoch_s && !job_state_is_final(job->whole.state) &&
	    task_is_in_queue(&e->tasks[0]) && !is_on_dead_node(job) &&
	    !(action == ACTION_HOLD && job->whole.state == STATE_RUNNING);
}

static void control_group(
    struct arena *a, const struct site *site, const struct job_orders *group, enum action action);

static bool has_obeyed(const struct job_status *job, enum action action)
{
	if (action == ACTION_CANCEL)
		return job_state_is_final(job->whole.state) || has_just_left(job);
	return job->whole.state == (action == ACTION_HOLD ? STATE_HELD : STATE_PENDING);
}

static void retry_alone(
    struct arena *a, const struct site *site, struct job_order *order, enum action action)
{
	order->outcome = control_job(a, site, order->job, action, &order->problems);
	if (action == ACTION_CANCEL && order->outcome == OUTCOME_REFUSED)
		take_back_cancelling(a, order->job->record, 0);
}

/*
 * A command that was refused for some of its jobs does not say for which. A running job may be
 * dying from it, so each keeps its mark of cancelling until it has been refused alone.
 */
static void sort_out(
    struct arena *a, const struct site *site, const struct job_orders *group, enum action action)
{
	struct job_status *now = arena_alloc(a, group->count * sizeof *now);
	struct job_orders again = { 0 };
	bool can_share = true;
	for (size_t i = 0; i < group->count; i++)
		now[i].record = group->items[i]->job->record;
	jobs_settle(a, site, now, group->count);
	for (size_t i = 0; i < group->count; i++) {
		if (has_obeyed(&now[i], action)) {
			note_order(a, site, now[i].record, action);
			continue;
		}
		struct job_order *order = arena_copy(a, group->items[i], sizeof *order);
		order->job = &now[i];
		can_share &= now[i].evidence && task_is_in_queue(&now[i].evidence->tasks[0]);
		VECTOR_PUSH(a, &again, order);
	}
	if (can_share && again.count > 1 && again.count < group->count) {
		control_group(a, site, &again, action);
	} else {
		FOR_EACH (order, &again)
			retry_alone(a, site, *order, action);
	}
	FOR_EACH (order, &again) {
		struct job_order *first = group->items[(*order)->job - now];
		first->outcome = (*order)->outcome;
		first->problems = (*order)->problems;
	}
}

static void control_group(
    struct arena *a, const struct site *site, const struct job_orders *group, enum action action)
{
	struct records records = { 0 };
	struct diags problems = { .arena = a };
	bool is_retry = group->items[0]->is_given;
	FOR_EACH (order, group) {
		(*order)->is_given = true;
		VECTOR_PUSH(a, &records, (*order)->job->record);
		if (action == ACTION_CANCEL)
			announce_cancelling(a, (*order)->job);
	}
	enum outcome outcome = group->items[0]->job->evidence->backend->control_many(
	    a, site, &records, action, &problems);
	listing_cache_outdate(a, records.items[0]);
	if (outcome == OUTCOME_REFUSED) {
		sort_out(a, site, group, action);
		return;
	}
	FOR_EACH (order, group) {
		struct record *record = (*order)->job->record;
		(*order)->outcome = outcome;
		diags_append(&(*order)->problems, &problems);
		if (outcome == OUTCOME_OK || outcome == OUTCOME_UNKNOWN)
			note_order(a, site, record, action);
		else if (action == ACTION_CANCEL && !is_retry)
			take_back_cancelling(a, record, 0);
	}
}

static bool is_same_server(const struct record *left, const struct record *right)
{
	return string_equals(left->backend, right->backend) &&
	    string_equals_or_both_null(record_place(left), record_place(right));
}

void control_jobs(
    struct arena *a, const struct site *site, const struct job_orders *orders, enum action action)
{
	enum { MAX_GROUP_JOBS = 500 };
	for (size_t first = 0; first < orders->count; first++) {
		struct job_order *order = orders->items[first];
		struct job_orders group = { 0 };
		if (order->is_given)
			continue;
		for (size_t i = first; i < orders->count && group.count < MAX_GROUP_JOBS &&
		     is_plain(order->job, action);
		     i++) {
			struct job_order *other = orders->items[i];
			if (!other->is_given && is_plain(other->job, action) &&
			    is_same_server(order->job->record, other->job->record))
				VECTOR_PUSH(a, &group, other);
		}
		if (group.count > 1)
			control_group(a, site, &group, action);
		else
			order->outcome = control_job(a, site, order->job, action, &order->problems);
	}
}
