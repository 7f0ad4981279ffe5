#include <time.h>
#include <unistd.h>

#include "base/json_path.h"
#include "base/json_text.h"
#include "cmd/job_counts.h"
#include "cmd/job_walk.h"
#include "cmd/long_table.h"
#include "cmd/wait_reasons.h"

static const struct column columns[] = {
	{ .heading = "ID", .key = "title" },
	{ .heading = "STATE", .key = "state", .min_width = 9 },
	{ .heading = "EXIT", .key = "exit_code", .is_right_aligned = true },
	{ .heading = "USER", .key = "user" },
	{ .heading = "VO", .key = "vo" },
	{ .heading = "QUEUE", .key = "queue" },
	{ .heading = "CORES", .key = "cores", .is_right_aligned = true },
	{ .heading = "AGE", .key = "age", .is_right_aligned = true },
	{ .heading = "REASON", .key = "reason", .if_absent = "" },
	{ 0 },
};

static const struct column summary_columns[] = {
	{ .heading = "VO", .key = "vo" },
	{ .heading = "STATE", .key = "state" },
	{ .heading = "JOBS", .key = "jobs", .is_right_aligned = true },
	{ .heading = "CORES", .key = "cores", .is_right_aligned = true },
	{ 0 },
};

struct overview {
	struct long_table table;
	bool has_task_rows;
	struct job_counts counts;
};

static json_t *tasks_as_json(struct arena *a, const struct task_statuses *tasks)
{
	json_t *array = json_array();
	FOR_EACH (task, tasks)
		json_array_append_new(array,
		    json_pack("{s:I, s:s, s:o, s:o, s:o, s:I}", "index",
		        (json_int_t)(task - tasks->items), "state", job_state_name(task->state),
		        "exit_code",
		        task->has_exit_code ? json_integer(task->exit_code) : json_null(), "reason",
		        json_from_text(a, task->reason), "host", json_from_text(a, task->host),
		        "runs", (json_int_t)task->runs));
	return array;
}

static enum outcome send_jobs(struct job_batch *batch)
{
	const struct overview *overview = batch->context;
	struct arena *a = batch->call.arena;
	enum outcome outcome = OUTCOME_OK;
	wait_reasons_add(a, batch->call.site, &batch->jobs);
	FOR_EACH (job, &batch->jobs) {
		struct entry entry = entry_of_job(a, job);
		json_t *row = entry_to_json(a, &entry);
		if (job->record->task_count &&
		    (overview->has_task_rows || overview->table.table.is_json))
			json_object_set_new(row, "tasks", tasks_as_json(a, &job->tasks));
		visit_send(batch->visit, row);
		outcome = job_report_failure(&batch->call, job, outcome);
	}
	return outcome;
}

static void add_row(void *context, const struct holder *holder, json_t *row)
{
	struct overview *overview = context;
	struct arena *a = arena_new();
	const char *id = json_text_at(row, "id");
	int64_t submitted_epoch_s = json_integer_value(json_object_get(row, "submitted_epoch"));
	(void)holder;
	long_table_add(&overview->table, json_incref(row),
	    json_pack("{s:s, s:s?}", "title",
	        *id ? id : arena_printf(a, "(key %s)", json_text_at(row, "key")), "age",
	        submitted_epoch_s ? moment_age(a, time(NULL) - submitted_epoch_s) : NULL));
	JSON_FOR_EACH (task, overview->has_task_rows ? json_at(row, "tasks") : NULL)
		long_table_add(&overview->table, json_incref(task),
		    json_pack("{s:s}", "title",
		        arena_printf(a, "  task %.0f", json_number_at(task, "index"))));
	arena_free(a);
}

static void count_row(void *context, const struct holder *holder, json_t *row)
{
	struct arena *a = arena_new();
	struct entry entry = entry_from_json(a, row);
	(void)holder;
	job_counts_add(&((struct overview *)context)->counts, &entry);
	arena_free(a);
}

static void add_counts(struct overview *overview)
{
	job_counts_sort(&overview->counts);
	FOR_EACH (count, &overview->counts)
		for (enum job_state state = STATE_UNKNOWN; state <= STATE_CANCELLED; state++)
			if ((*count)->jobs[state])
				long_table_add(&overview->table,
				    json_pack("{s:s?, s:s, s:I, s:I}", "vo",
				        *(*count)->vo ? (*count)->vo : NULL, "state",
				        job_state_name(state), "jobs",
				        (json_int_t)(*count)->jobs[state], "cores",
				        (json_int_t)(*count)->cores[state]),
				    NULL);
}

static void note_other_accounts(const struct invocation *call)
{
	struct holders holders = { 0 };
	if (geteuid() == 0 && call->site->site_state_dir.text &&
	    holders_find(
	        call->arena, call->site, &holders, &(struct diags){ .arena = call->arena }) &&
	    holders.count > 1)
		diag_note(call->diags, NOWHERE, "other-account",
		    "root has no jobs of its own; --all-users shows those of the other accounts");
}

static enum outcome status(struct invocation *call)
{
	bool is_summary = option_is_given(call, "summary");
	struct overview overview = {
		.has_task_rows = call->operands.count && !option_is_given(call, "json"),
		.counts.by_vo.arena = call->arena,
	};
	struct job_walk walk = {
		.wants_node_states = !is_summary,
		.work = is_summary ? job_batch_send_entries : send_jobs,
		.take = is_summary ? count_row : add_row,
		.context = &overview,
	};
	if (selection_read(call, &walk.selection) != OUTCOME_OK)
		return OUTCOME_USAGE;
	walk.selection.has_selector |= is_summary;
	overview.table = long_table_open(call, is_summary ? summary_columns : columns);
	enum outcome outcome = job_walk_run(call, &walk);
	add_counts(&overview);
	long_table_close(&overview.table);
	if (!overview.table.row_count && !walk.selection.has_selector && !call->operands.count)
		note_other_accounts(call);
	return outcome;
}

const struct command status_command = {
	.operands = "[ID]...",
	.details =
	    "With no id and no selector, lists this account's jobs. If the scheduler or the spool\n"
	    "cannot be asked, the state is unknown and the exit status 75.\n" ID_DETAILS,
	.options = (const struct command_option[]){ OPTIONS_TO_SELECT,
	    { "summary", NULL, "Count the jobs by VO and state; for root, those of all accounts.",
	        0 },
	    OPTION_JSON, { 0 } },
	.site_need = NEEDS_NO_RULES,
	.run = status,
};
