/* What squeue and sacct say of jobs. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "backends/slurm/slurm.h"
#include "base/units.h"
#include "store/result.h"

enum { IDS_PER_QUERY = 2000, SHELL_SIGNAL_BASE = 128 };
enum {
	COLUMN_JOB,
	COLUMN_TASK,
	COLUMN_STATE,
	COLUMN_EXIT,
	COLUMN_HOST,
	COLUMN_REASON,
	COLUMN_COUNT
};

static const char columns_option[] =
    "--Format=ArrayJobID:|,ArrayTaskID:|,State:|,exit_code:|,BatchHost:|,Reason:|";

/* "CODE:SIGNAL", or the raw wait status that older versions of squeue print. */
static int shell_exit_code(const char *text)
{
	char *end;
	int first = (int)strtol(text, &end, 10);
	int code = *end == ':' ? first : WEXITSTATUS(first);
	int signal_number = *end == ':' ? (int)strtol(end + 1, NULL, 10) : WTERMSIG(first);
	return signal_number ? SHELL_SIGNAL_BASE + signal_number : code;
}

static struct task_report report_of_state(struct arena *a, const struct record *record,
    const char *state, const char *exit_text, const char *reason)
{
	static const char *const ends_by_slurm[] = { "NODE_FAIL", "BOOT_FAIL", "PREEMPTED",
		"DEADLINE" };
	int exit_code = shell_exit_code(exit_text);
	if (string_equals(state, "COMPLETED") ||
	    (string_equals(state, "FAILED") && exit_code && !strstr(reason, "Launch")))
		return report_of_exit(exit_code);
	if (string_equals(state, "FAILED"))
		return report_of_verdict(
		    STATE_FAILED, arena_printf(a, "Slurm could not run it: %s", reason));
	if (string_starts_with(state, "CANCELLED"))
		return report_of_verdict(
		    STATE_CANCELLED, "cancelled from outside, as scancel does");
	if (string_equals(state, "TIMEOUT"))
		return report_of_verdict(STATE_FAILED, reason_wall_time(a, record));
	if (string_equals(state, "OUT_OF_MEMORY"))
		return report_of_verdict(STATE_FAILED, reason_memory(a, record->ram_mib));
	for (size_t i = 0; i < COUNT_OF(ends_by_slurm); i++)
		if (string_equals(state, ends_by_slurm[i]))
			return report_of_verdict(
			    STATE_FAILED, arena_printf(a, "Slurm ended it: %s", state));

	struct task_report live = { .status.state = STATE_RUNNING };
	if (string_equals(state, "SUSPENDED") || string_equals(state, "STOPPED")) {
		live.status.reason = "suspended";
	} else if (string_equals(state, "RESV_DEL_HOLD")) {
		live.status = (struct task_status){ .state = STATE_HELD,
			.is_stuck = true,
			.reason = "its reservation was deleted" };
	} else if (string_equals(state, "PENDING") || string_starts_with(state, "REQUEUE") ||
	    string_equals(state, "SPECIAL_EXIT")) {
		live.status.is_stuck =
		    strstr(reason, "requeued held") || string_equals(state, "SPECIAL_EXIT");
		live.status.state = live.status.is_stuck || string_starts_with(reason, "JobHeld")
		    ? STATE_HELD
		    : STATE_PENDING;
		live.status.reason = *reason && !string_equals(reason, "None") ? reason : NULL;
	}
	return live;
}

/* Empty columns count; those that the line lacks are empty. */
static void split_columns(struct arena *a, const char *line, const char *columns[COLUMN_COUNT])
{
	for (size_t i = 0; i < COLUMN_COUNT; i++) {
		size_t length = strcspn(line, "|");
		columns[i] = string_trim(a, arena_strndup(a, line, length));
		line += length + (line[length] == '|');
	}
}

static void take_columns(
    struct arena *a, const struct query_batch *batch, const char *columns[COLUMN_COUNT])
{
	const char *number = leading_number(a, columns[COLUMN_JOB]);
	const struct status_queries *queries = batch_queries_about(batch, number);
	if (!queries->count)
		return;
	struct task_report report = report_of_state(a, queries->items[0]->record,
	    columns[COLUMN_STATE], columns[COLUMN_EXIT], columns[COLUMN_REASON]);
	if (report.status.state >= STATE_RUNNING && *columns[COLUMN_HOST] &&
	    !string_equals(columns[COLUMN_HOST], "n/a"))
		report.status.host = columns[COLUMN_HOST];
	int64_t task_number = 0; /* stays 0 for a range of tasks */
	parse_integer(columns[COLUMN_TASK], &task_number);
	batch_add_report(a, batch, number, task_number, report);
}

void slurm_query(struct arena *a, const struct site *site, const struct status_queries *queries)
{
	struct query_batch batch;
	for (size_t next = 0; queries_next_batch(a, queries, IDS_PER_QUERY, &next, &batch);) {
		struct text ids = { .arena = a };
		FOR_EACH (query, &batch.queries)
			text_add_item(&ids, ",", leading_number(a, (*query)->record->native_id));
		struct child squeue = slurm_command(a, site,
		    CHILD_ARGV("squeue", "--noheader", "--array", "--states=all", columns_option,
		        "--jobs", ids.data));
		struct child_result result = child_run(a, &squeue);
		if (result.exit_code != 0 && !child_said(&result, "Invalid job id specified"))
			queries_fail(&batch.queries, result.words);

		struct strings lines =
		    strings_split(a, result.exit_code == 0 ? result.out : "", "\n");
		FOR_EACH (line, &lines) {
			const char *columns[COLUMN_COUNT];
			split_columns(a, *line, columns);
			take_columns(a, &batch, columns);
		}
	}
}

void slurm_query_accounting(struct arena *a, const struct site *site, struct status_query *query)
{
	struct query_batch batch;
	size_t next = 0;
	if (!queries_next_batch(a, &(struct status_queries){ &query, 1, 1 }, 1, &next, &batch))
		return;
	const char *number = leading_number(a, query->record->native_id);
	struct child sacct = slurm_command(a, site,
	    CHILD_ARGV("sacct", "--noheader", "--allocations", "--parsable2",
	        "--format=JobID,JobIDRaw,State,ExitCode", "--jobs", number));
	struct child_result result = child_run(a, &sacct);
	if (result.exit_code != 0 && result.end != CHILD_NOT_STARTED &&
	    !child_said(&result, "accounting storage is disabled"))
		query->failure = result.words;

	struct strings lines = strings_split(a, result.exit_code == 0 ? result.out : "", "\n");
	FOR_EACH (line, &lines) {
		const char *columns[COLUMN_COUNT];
		split_columns(a, *line, columns);
		const char *underscore = strchr(columns[COLUMN_JOB], '_');
		columns[COLUMN_TASK] = underscore ? underscore + 1 : "";
		take_columns(a, &batch, columns);
	}
}
