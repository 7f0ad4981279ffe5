#include "backends/sge/accounting.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "backends/sge/commands.h"
#include "base/units.h"
#include "store/result.h"

enum {
	FAILED_RESCHEDULED = 25,
	FAILED_APPLICATION_ERROR = 30,
	FAILED_AT_LIMIT = 37,
	FAILED_AFTER_SIGNAL = 100,
	EXIT_KILLED = 137,
	CLOCK_SKEW_S = 600,
};

static const char *value_of(const struct strings *lines, const char *name)
{
	size_t length = strlen(name);
	FOR_EACH (line, lines)
		if (strncmp(*line, name, length) == 0 && (*line)[length] == ' ')
			return *line + length + strspn(*line + length, " ");
	return "";
}

static int64_t number_of(const struct strings *lines, const char *name)
{
	return strtoll(value_of(lines, name), NULL, 10);
}

/* Grid Engine does not record which limit it was, so the usage must tell. */
static const char *reason_at_limit(
    struct arena *a, const struct record *record, const struct strings *lines)
{
	int64_t peak_bytes = 0;
	parse_size_bytes(string_trim(a, value_of(lines, "maxvmem")), 1, &peak_bytes);
	if (record->cpu_s && number_of(lines, "cpu") >= record->cpu_s)
		return reason_cpu_time(a, record);
	if (record->vmem_mib && peak_bytes / MIB_BYTES >= record->vmem_mib)
		return reason_memory(a, record->vmem_mib);
	if (record->wall_s && number_of(lines, "ru_wallclock") >= record->wall_s)
		return reason_wall_time(a, record);
	return "killed at a limit on wall time, CPU time or memory";
}

static struct task_report report_of_run(
    struct arena *a, const struct record *record, const struct strings *lines)
{
	int64_t failed = number_of(lines, "failed");
	int exit_code = (int)number_of(lines, "exit_status");
	if (failed == FAILED_AT_LIMIT)
		return report_of_verdict(STATE_FAILED, reason_at_limit(a, record, lines));
	if (failed == FAILED_AFTER_SIGNAL && exit_code == EXIT_KILLED)
		return report_of_verdict(STATE_CANCELLED, "killed from outside, as qdel does");
	if (failed == 0 || (failed == FAILED_AFTER_SIGNAL && exit_code) ||
	    failed == FAILED_RESCHEDULED || failed == FAILED_APPLICATION_ERROR)
		return failed && !exit_code
		    ? report_of_verdict(STATE_FAILED, "rescheduled, and then removed")
		    : report_of_exit(exit_code);
	return report_of_verdict(STATE_FAILED,
	    arena_printf(
	        a, "Grid Engine failed it: %s", string_trim(a, value_of(lines, "failed"))));
}

/* Job numbers wrap around, and the accounting file keeps the earlier job. */
static bool is_earlier_job(const struct record *record, const struct strings *lines)
{
	struct tm submitted = { .tm_isdst = -1 };
	return strptime(value_of(lines, "qsub_time"), "%a %b %d %T %Y", &submitted) &&
	    mktime(&submitted) > DAY_S &&
	    mktime(&submitted) < record->submitted_epoch_s - CLOCK_SKEW_S;
}

static void take_run(struct arena *a, struct status_query *query, const struct strings *lines,
    struct name_set *rescheduled_tasks)
{
	const struct record *record = query->record;
	if (!*value_of(lines, "exit_status") || is_earlier_job(record, lines))
		return;
	struct task_report report = report_of_run(a, record, lines);
	const char *task = string_trim(a, value_of(lines, "taskid"));
	/* The wrapper exits 1 when it finds that it has been started before. */
	if (record->key && report.status.exit_code == 1 && name_set_get(rescheduled_tasks, task))
		report = report_of_verdict(
		    STATE_FAILED, "Grid Engine rescheduled it, but a job runs only once");
	if (number_of(lines, "failed") == FAILED_RESCHEDULED)
		name_set_put(rescheduled_tasks, task, query);
	report.task =
	    record->task_count > 1 ? larger_of(number_of(lines, "taskid"), 1) - 1 : EVERY_TASK;
	report.status.host = string_trim(a, value_of(lines, "hostname"));
	VECTOR_PUSH(a, &query->reports, report);
}

void sge_query_accounting(struct arena *a, const struct site *site, struct status_query *query)
{
	const char *number = leading_number(a, query->record->native_id);
	if (!*number)
		return;
	struct child qacct = sge_command(a, site, CHILD_ARGV("qacct", "-j", number));
	struct child_result result = child_run(a, &qacct);
	if (result.exit_code != 0 &&
	    !child_said_any(&result,
	        CHILD_ARGV(
	            "not found", "no jobs running since startup", "accounting: No such file"))) {
		query->failure = result.words;
		return;
	}
	/* One paragraph for each run, the latest last. */
	struct strings lines = strings_split(a, result.out, "\n");
	struct strings run = { 0 };
	struct name_set rescheduled_tasks = { .arena = a };
	FOR_EACH (line, &lines) {
		if (**line == '=') {
			take_run(a, query, &run, &rescheduled_tasks);
			run = (struct strings){ 0 };
		}
		strings_add(a, &run, *line);
	}
	take_run(a, query, &run, &rescheduled_tasks);
}
