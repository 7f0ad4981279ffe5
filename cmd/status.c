#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/json_text.h"
#include "base/units.h"
#include "cmd/job_list.h"

static json_t *task_as_json(struct arena *a, const struct task_status *task)
{
	return json_pack("{s:s, s:o, s:o, s:o}", "state", job_state_name(task->state), "exit_code",
	    task->has_exit_code ? json_integer(task->exit_code) : json_null(), "reason",
	    json_from_text(a, task->reason), "host", json_from_text(a, task->host));
}

static void print_json(struct arena *a, const struct job_status *job)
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
	puts(json_to_text(a, object, JSON_COMPACT));
}

static const char *title_of(struct arena *a, const struct record *record)
{
	return record->native_id ? record_id(a, record) : arena_printf(a, "(key %s)", record->key);
}

static void print_row(
    struct arena *a, int title_width, const char *title, const struct task_status *task)
{
	printf("%-*s  %-9s  %4s%s%s\n", title_width, title, job_state_name(task->state),
	    task->has_exit_code ? format_integer(a, task->exit_code) : "-",
	    task->reason ? "  " : "", string_printable(a, task->reason ? task->reason : ""));
}

static void print_table(struct arena *a, const struct job_list *jobs, bool shows_tasks)
{
	int title_width = (int)strlen("ID");
	FOR_EACH (job, jobs)
		title_width =
		    (int)larger_of(title_width, (int64_t)strlen(title_of(a, job->record)));
	if (jobs->count)
		printf("%-*s  %-9s  %4s  %s\n", title_width, "ID", "STATE", "EXIT", "REASON");
	FOR_EACH (job, jobs) {
		print_row(a, title_width, title_of(a, job->record), &job->whole);
		for (size_t i = 0; shows_tasks && job->record->task_count && i < job->tasks.count;
		     i++)
			print_row(
			    a, title_width, arena_printf(a, "  task %zu", i), &job->tasks.items[i]);
	}
}

static enum outcome status(struct invocation *call)
{
	struct job_list jobs = { 0 };
	bool has_ids = call->operands.count > 0;
	enum outcome outcome =
	    (has_ids ? job_list_from_operands : job_list_of_account)(call, &jobs);
	if (outcome != OUTCOME_OK && has_ids)
		return outcome;

	if (!option_is_given(call, "json"))
		print_table(call->arena, &jobs, has_ids);
	FOR_EACH (job, &jobs) {
		if (option_is_given(call, "json"))
			print_json(call->arena, job);
		if (job->has_failed_query && outcome == OUTCOME_OK) {
			diag_error(
			    call->diags, NOWHERE, "scheduler-unavailable", "%s", job->whole.reason);
			outcome = OUTCOME_TRY_LATER;
		}
	}
	return outcome;
}

const struct command status_command = {
	.operands = "[ID]...",
	.details = "With no id, lists this account's jobs. If the scheduler cannot be asked, the "
	           "state is\n"
	           "unknown and the exit status 75.",
	.options = (const struct command_option[]){ OPTION_JSON, { 0 } },
	.run = status,
};
