#include "base/json_text.h"
#include "cmd/job_list.h"
#include "cmd/wait_reasons.h"

static const struct column columns[] = {
	{ .heading = "ID", .key = "title" },
	{ .heading = "STATE", .key = "state", .min_width = 9 },
	{ .heading = "EXIT", .key = "exit_code", .is_right_aligned = true },
	{ .heading = "REASON", .key = "reason", .if_absent = "" },
	{ 0 },
};

static json_t *task_as_json(struct arena *a, const struct task_status *task)
{
	return json_pack("{s:s, s:o, s:o, s:o, s:I}", "state", job_state_name(task->state),
	    "exit_code", task->has_exit_code ? json_integer(task->exit_code) : json_null(),
	    "reason", json_from_text(a, task->reason), "host", json_from_text(a, task->host),
	    "runs", (json_int_t)task->runs);
}

static json_t *job_as_json(struct arena *a, const struct job_status *job)
{
	const struct record *record = job->record;
	json_t *object = json_pack("{s:o}", "id", json_from_text(a, record_id(a, record)));
	json_object_update_new(object, task_as_json(a, &job->whole));
	json_object_set_new(object, "key", json_from_text(a, record->key));
	json_object_set_new(object, "name", json_from_text(a, record->name));
	if (record->task_count) {
		json_t *tasks = json_array();
		for (size_t i = 0; i < job->tasks.count; i++) {
			json_t *task = json_pack("{s:I}", "index", (json_int_t)i);
			json_object_update_new(task, task_as_json(a, &job->tasks.items[i]));
			json_array_append_new(tasks, task);
		}
		json_object_set_new(object, "tasks", tasks);
	}
	return object;
}

static void add_job(struct table *table, const struct job_status *job, bool has_task_rows)
{
	struct arena *a = table->arena;
	const struct record *record = job->record;
	const char *title =
	    record->native_id ? record_id(a, record) : arena_printf(a, "(key %s)", record->key);
	table_add(
	    table, job_as_json(a, job), json_pack("{s:o}", "title", json_from_text(a, title)));
	for (size_t i = 0; has_task_rows && record->task_count && i < job->tasks.count; i++)
		table_add(table, task_as_json(a, &job->tasks.items[i]),
		    json_pack("{s:s}", "title", arena_printf(a, "  task %zu", i)));
}

static enum outcome report_failed_query(const struct invocation *call, const struct job_status *job)
{
	if (job->evidence && job->evidence->spool_failure) {
		diag_error(call->diags, NOWHERE, "store", "%s", job->evidence->spool_failure);
		diag_hint(
		    call->diags, "if the job's directory is gone for good, run cebatch repair");
	} else {
		diag_error(call->diags, NOWHERE, "scheduler-unavailable", "%s", job->whole.reason);
	}
	return OUTCOME_TRY_LATER;
}

static enum outcome status(struct invocation *call)
{
	struct job_list jobs = { 0 };
	bool has_ids = call->operands.count > 0;
	enum outcome outcome =
	    (has_ids ? job_list_from_operands : job_list_of_account)(call, &jobs);
	if (outcome != OUTCOME_OK)
		return outcome;

	wait_reasons_add(call->arena, call->site, &jobs);
	struct table table = command_table(call, columns);
	FOR_EACH (job, &jobs) {
		add_job(&table, job, has_ids && !table.is_json);
		if (job->record->damage && !record_report_damage(job->record, call->diags))
			outcome = OUTCOME_NO_INPUT;
		if (job->has_failed_query && outcome == OUTCOME_OK)
			outcome = report_failed_query(call, job);
	}
	if (jobs.count)
		table_print(&table);
	return outcome;
}

const struct command status_command = {
	.operands = "[ID]...",
	.details = "With no id, lists this account's jobs. If the scheduler or the spool cannot be "
	           "asked,\n"
	           "the state is unknown and the exit status 75.",
	.options = (const struct command_option[]){ OPTION_JSON, { 0 } },
	.run = status,
};
