#include "cmd/control.h"

#include "base/json_text.h"
#include "base/units.h"
#include "cmd/job_walk.h"
#include "cmd/mesos/cancel_app.h"
#include "jobs/control.h"
#include "jobs/events.h"

enum { ORDERS_PER_STEP = 500 };

struct order {
	enum action action;
	bool is_by_name; /* so a job that it does not fit is worth a message */
};

static bool is_in_queue(const struct job_status *job)
{
	return !job_state_is_final(job->whole.state) && job->record->native_id &&
	    (job->whole.state != STATE_UNKNOWN ||
	        backend_has(backend_named(job->record->backend), BACKEND_LOSES_SIGHT_OF_JOBS));
}

static bool fits(const struct job_status *job, enum action action)
{
	if (job->has_failed_query || action == ACTION_CANCEL)
		return job->has_failed_query || is_in_queue(job);
	FOR_EACH (task, &job->tasks)
		if (task->state == (action == ACTION_HOLD ? STATE_PENDING : STATE_HELD))
			return true;
	return false;
}

static void print_result(const struct invocation *call, const struct job_status *job,
    const struct order *order, const char *result, const struct diags *problems)
{
	struct arena *a = call->arena;
	struct table table = command_table(call, NULL);
	struct entry entry = entry_of_job(a, job);
	bool is_dry_run = option_is_given(call, "dry-run");
	table.is_quiet =
	    problems->error_count || !is_in_queue(job) || (order->is_by_name && !is_dry_run);
	json_t *row =
	    json_pack("{s:o, s:o, s:o, s:s, s:s, s:s, s:o}", "id", json_from_text(a, entry.id),
	        "key", json_from_text(a, entry.key), "user", json_from_text(a, entry.user),
	        "action", action_name(order->action), "result", result, "state_before", entry.state,
	        "error", json_from_text(a, problems->error_count ? diags_summary(problems) : NULL));
	table_say(&table, row, "%s %s, which %s %s", result, entry.id ? entry.id : entry.key,
	    is_dry_run ? "is" : "was", entry.state);
}

/* Returns whether the job is left for control_jobs. */
static bool prepare_order(
    const struct invocation *call, struct job_order *order, enum action action)
{
	const struct job_status *job = order->job;
	if (!job->record->native_id && !job->record->damage) {
		diag_error(&order->problems, NOWHERE, "not-in-queue",
		    "cannot %s the job with the key %s: %s", action_name(action), job->record->key,
		    job->whole.reason);
		order->outcome = job->has_failed_query ? OUTCOME_TRY_LATER : OUTCOME_REFUSED;
		return false;
	}
	if (is_in_queue(job) && option_is_given(call, "dry-run"))
		return false;
	if (option_is_given(call, "force"))
		order->outcome =
		    control_force_cancel(call->arena, call->site, job, &order->problems);
	return !option_is_given(call, "force");
}

static const char *result_of(
    const struct invocation *call, const struct job_order *order, enum action action)
{
	if (order->outcome != OUTCOME_OK)
		return "failed";
	if (!is_in_queue(order->job))
		return "already ended";
	return option_is_given(call, "dry-run")
	    ? arena_printf(call->arena, "would %s", action_name(action))
	    : action_participle(action);
}

static enum outcome control_batch(struct job_batch *batch)
{
	const struct invocation *call = &batch->call;
	const struct order *wish = batch->context;
	struct arena *a = call->arena;
	struct job_orders all = { 0 };
	struct job_orders left = { 0 };
	FOR_EACH (job, &batch->jobs) {
		if (!wish->is_by_name && !fits(job, wish->action))
			continue;
		struct job_order *order = ARENA_NEW(a, struct job_order);
		*order = (struct job_order){ job, .problems = diags_scratch(call->diags) };
		VECTOR_PUSH(a, &all, order);
		if (prepare_order(call, order, wish->action))
			VECTOR_PUSH(a, &left, order);
		visit_flush(batch->visit);
	}
	/* Root takes a long silence for a hang. */
	for (size_t first = 0; first < left.count; first += ORDERS_PER_STEP) {
		size_t count = (size_t)smaller_of((int64_t)(left.count - first), ORDERS_PER_STEP);
		control_jobs(a, call->site,
		    &(struct job_orders){ left.items + first, count, count }, wish->action);
		visit_flush(batch->visit);
	}
	enum outcome outcome = OUTCOME_OK;
	FOR_EACH (order, &all) {
		print_result(call, (*order)->job, wish, result_of(call, *order, wish->action),
		    &(*order)->problems);
		diags_append(call->diags, &(*order)->problems);
		outcome = outcome_combine(outcome, (*order)->outcome);
	}
	return outcome;
}

enum outcome control_selected(
    const struct invocation *call, const struct selection *selection, enum action action)
{
	return job_walk_run(call,
	    &(struct job_walk){
	        .selection = *selection,
	        .wants_node_states = action == ACTION_CANCEL,
	        .gives_orders = true,
	        .work = control_batch,
	        .context = &(struct order){ action, selection->selector.names.count > 0 },
	    });
}

static enum outcome control(struct invocation *call, enum action action)
{
	struct selection selection;
	if (selection_read(call, &selection) != OUTCOME_OK)
		return OUTCOME_USAGE;
	if (!call->operands.count && !selection.has_selector)
		return usage_error(
		    call, "%s needs a job id, or a selector such as --vo", call->entry->name);
	return control_selected(call, &selection, action);
}

static enum outcome cancel(struct invocation *call)
{
	struct strings app_ids = { 0 };
	struct strings job_ids = { 0 };
	FOR_EACH (id, &call->operands)
		strings_add(call->arena, **id == '/' ? &app_ids : &job_ids, *id);
	call->operands = job_ids;
	enum outcome outcome =
	    job_ids.count || !app_ids.count ? control(call, ACTION_CANCEL) : OUTCOME_OK;
	for (size_t i = 0; i < app_ids.count && outcome != OUTCOME_USAGE; i++)
		outcome = outcome_combine(outcome, cancel_app(call, app_ids.items[i]));
	return outcome;
}

static enum outcome hold(struct invocation *call)
{
	return control(call, ACTION_HOLD);
}

static enum outcome release(struct invocation *call)
{
	return control(call, ACTION_RELEASE);
}

static const struct command_option options[] = { OPTIONS_TO_SELECT, OPTION_DRY_RUN, OPTION_JSON,
	{ 0 } };

const struct command cancel_command = {
	.operands = "[ID]...",
	.details =
	    "Needs an ID or a selector. An ID that starts with / is a Marathon app's.\n" ID_DETAILS,
	.options = (const struct command_option[]){ OPTIONS_TO_SELECT,
	    { "force", NULL, "Remove a job even if its node does not answer.", 0 }, OPTION_DRY_RUN,
	    OPTION_JSON, { 0 } },
	.site_need = NEEDS_NO_RULES,
	.run = cancel,
};

const struct command hold_command = {
	.operands = "[ID]...",
	.details = "Needs an ID or a selector. A selector passes over jobs that are not waiting.",
	.options = options,
	.site_need = NEEDS_NO_RULES,
	.run = hold,
};

const struct command release_command = {
	.operands = "[ID]...",
	.details = "Needs an ID or a selector. A selector passes over jobs that are not held.",
	.options = options,
	.site_need = NEEDS_NO_RULES,
	.run = release,
};
