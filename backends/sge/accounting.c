#include "backends/sge/accounting.h"

#include <stdlib.h>
#include <string.h>

#include "backends/sge/commands.h"
#include "base/name_set.h"
#include "base/units.h"
#include "store/result.h"

enum {
	FAILED_RESCHEDULED = 25,
	FAILED_APPLICATION_ERROR = 30,
	FAILED_AT_LIMIT = 37,
	FAILED_AFTER_SIGNAL = 100,
	EXIT_KILLED = 137,
	EXIT_AFTER_NOTICE = 140,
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

/* After qdel -f the master writes the record itself: a success of something that used nothing. */
static bool is_forced_deletion(const struct strings *lines)
{
	static const char *const zeros[] = { "failed", "exit_status", "ru_wallclock", "ru_utime",
		"ru_stime", "ru_maxrss", "ru_minflt" };
	for (size_t i = 0; i < COUNT_OF(zeros); i++)
		if (!*value_of(lines, zeros[i]) || strtod(value_of(lines, zeros[i]), NULL) != 0)
			return false;
	return true;
}

static struct task_report report_of_run(
    struct arena *a, const struct record *record, const struct strings *lines)
{
	int64_t failed = number_of(lines, "failed");
	int exit_code = (int)number_of(lines, "exit_status");
	if (failed == FAILED_AT_LIMIT)
		return report_of_verdict(STATE_FAILED, reason_at_limit(a, record, lines));
	if (is_forced_deletion(lines))
		return report_of_verdict(STATE_CANCELLED, "removed by force, as qdel -f does");
	/* Without -notify, qdel cannot be told from any other SIGKILL. */
	if (record->wrapper_version
	        ? (!failed || failed == FAILED_AFTER_SIGNAL) && exit_code == EXIT_AFTER_NOTICE
	        : failed == FAILED_AFTER_SIGNAL && exit_code == EXIT_KILLED)
		return report_of_verdict(STATE_CANCELLED, REASON_DELETED);
	if (failed == 0 || (failed == FAILED_AFTER_SIGNAL && exit_code) ||
	    failed == FAILED_RESCHEDULED || failed == FAILED_APPLICATION_ERROR)
		return failed && !exit_code
		    ? report_of_verdict(STATE_FAILED, "rescheduled, and then removed")
		    : report_of_exit(exit_code);
	return report_of_verdict(STATE_FAILED,
	    arena_printf(
	        a, "Grid Engine failed it: %s", string_trim(a, value_of(lines, "failed"))));
}

static void take_run(struct arena *a, struct status_query *query, const struct strings *lines,
    struct name_set *rescheduled_tasks)
{
	const struct record *record = query->record;
	struct listed_job job = listed_job_new(a, record->native_id, (struct config){ 0 });
	job.task = string_trim(a, value_of(lines, "taskid"));
	job.owner = string_trim(a, value_of(lines, "owner"));
	job.name = string_trim(a, value_of(lines, "jobname"));
	job.host = string_trim(a, value_of(lines, "hostname"));
	job.submitted_epoch_s = listed_epoch_s(string_trim(a, value_of(lines, "qsub_time")));
	/* A job that could not be started may have no time at all. */
	if (job.submitted_epoch_s < DAY_S)
		job.submitted_epoch_s = 0;
	if (!*value_of(lines, "exit_status") || !query_is_about(query, &job, true))
		return;

	struct task_report report = report_of_run(a, record, lines);
	if (report.status.state == STATE_DONE && job_match(record, &job) != MATCH_SAME)
		return;
	if (number_of(lines, "failed") == FAILED_RESCHEDULED)
		name_set_put(rescheduled_tasks, job.task, query);
	if (record->key && !record->may_rerun && name_set_get(rescheduled_tasks, job.task))
		report = report_of_verdict(STATE_FAILED, REASON_REQUEUED);
	query_add_report(a, query, &job, report);
}

static void ask_qacct(struct arena *a, const struct site *site, struct status_query *query)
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

void sge_query_accounting(
    struct arena *a, const struct site *site, const struct status_queries *queries)
{
	FOR_EACH (query, queries)
		ask_qacct(a, site, *query);
}
