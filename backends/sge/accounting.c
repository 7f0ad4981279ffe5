#include "backends/sge/accounting.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "backends/sge/accounting_lines.h"
#include "backends/sge/commands.h"
#include "base/name_set.h"
#include "base/units.h"
#include "store/result.h"

enum {
	FAILED_RESCHEDULED = 25,
	FAILED_APPLICATION_ERROR = 30,
	FAILED_AT_LIMIT = 37,
	FAILED_AFTER_SIGNAL = 100,
	JOBS_PER_PASS = 5000,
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

static bool has_reached_mib(
    struct arena *a, const struct strings *lines, const char *name, int64_t limit_mib)
{
	int64_t peak_bytes = 0;
	parse_size_bytes(string_trim(a, value_of(lines, name)), 1, &peak_bytes);
	return limit_mib && peak_bytes / MIB_BYTES >= limit_mib;
}

/* NULL if the job stayed within what it asked for. Those that enforce h_rss print maxrss. */
static const char *reason_from_usage(struct arena *a, const struct site *site,
    const struct record *record, const struct strings *lines)
{
	const char *ram_resource = site->sge_ram_resource.text;
	if (record->cpu_s && number_of(lines, "cpu") >= record->cpu_s)
		return reason_cpu_time(a, record);
	if (has_reached_mib(a, lines, "maxvmem", record->vmem_mib))
		return reason_memory(a, record->vmem_mib);
	if (record->wall_s && number_of(lines, "ru_wallclock") >= record->wall_s)
		return reason_wall_time(a, record);
	if ((!ram_resource || string_ends_with(ram_resource, "_rss")) &&
	    has_reached_mib(a, lines, "maxrss", record->ram_mib))
		return reason_memory(a, record->ram_mib);
	if (string_equals(ram_resource, "h_vmem") &&
	    has_reached_mib(a, lines, "maxvmem", record->ram_mib))
		return reason_memory(a, record->ram_mib);
	return NULL;
}

/* Univa names the limit: "44 : execd enforced h_rt limit". NULL for any other failure. */
static const char *reason_from_words(
    struct arena *a, const struct record *record, const char *failed)
{
	if (strstr(failed, "enforced h_rt limit"))
		return reason_wall_time(a, record);
	if (strstr(failed, "enforced h_cpu limit"))
		return reason_cpu_time(a, record);
	if (strstr(failed, "enforced h_vmem limit"))
		return reason_memory(a, record->vmem_mib);
	if (strstr(failed, "enforced h_rss limit") || strstr(failed, "enforced m_mem_free limit"))
		return reason_memory(a, record->ram_mib);
	return NULL;
}

/* Open Cluster Scheduler and Univa say who ended a job: an account, or one of their daemons. */
static bool is_deleted_by_daemon(const struct strings *lines)
{
	const char *deleter = value_of(lines, "deleted_by");
	return string_starts_with(deleter, "execd@") || string_starts_with(deleter, "qmaster@");
}

static bool is_deleted_by_account(const struct strings *lines)
{
	return strchr(value_of(lines, "deleted_by"), '@') && !is_deleted_by_daemon(lines);
}

/* NULL unless the job was killed at a limit. */
static const char *reason_at_limit(struct arena *a, const struct site *site,
    const struct record *record, const struct strings *lines)
{
	int64_t failed = number_of(lines, "failed");
	int64_t exit_code = number_of(lines, "exit_status");
	const char *named = reason_from_words(a, record, value_of(lines, "failed"));
	const char *reached = reason_from_usage(a, site, record, lines);
	bool is_signalled = failed == FAILED_AFTER_SIGNAL || (!failed && exit_code);
	if (named)
		return named;
	if (failed == FAILED_AT_LIMIT || (is_signalled && is_deleted_by_daemon(lines)))
		return reached ? reached : "killed at a limit on wall time, CPU time or memory";
	/* Open Cluster Scheduler's earlier releases record a limit just as they do a qdel. */
	bool may_be_limit = is_signalled && *value_of(lines, "maxrss") &&
	    !is_deleted_by_account(lines) &&
	    (exit_code == EXIT_KILLED || exit_code == EXIT_AFTER_NOTICE) &&
	    !setting_is(&site->sge_limits, "soft");
	return may_be_limit ? reached : NULL;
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

static struct task_report report_of_run(struct arena *a, const struct site *site,
    const struct record *record, const struct strings *lines)
{
	int64_t failed = number_of(lines, "failed");
	int exit_code = (int)number_of(lines, "exit_status");
	const char *limit = reason_at_limit(a, site, record, lines);
	if (limit)
		return report_of_verdict(STATE_FAILED, limit);
	if (is_forced_deletion(lines))
		return report_of_verdict(STATE_CANCELLED, "removed by force, as qdel -f does");
	if (is_deleted_by_account(lines) &&
	    (failed == FAILED_AFTER_SIGNAL || (!failed && exit_code)))
		return report_of_verdict(STATE_CANCELLED, REASON_DELETED);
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

/*
 * Each qrsh -inherit has a record of its own, dated by its own start, which only some versions
 * mark. One that may be such counts only once the job's own has had time to arrive.
 */
static bool may_be_of_another_host(struct arena *a, const struct site *site,
    const struct status_query *query, const struct listed_job *job, const struct strings *lines)
{
	const struct record *record = query->record;
	if (*value_of(lines, "pe_taskid"))
		return !string_starts_with(value_of(lines, "pe_taskid"), "NONE");
	if (number_of(lines, "slots") < 2 ||
	    listed_epoch_s(string_trim(a, value_of(lines, "start_time"))) >
	        job->submitted_epoch_s + 1)
		return false;
	if (job_match(record, job) == MATCH_LATER)
		return true;
	bool has_waited = !record->key ||
	    (record->missing_epoch_s &&
	        time(NULL) - record->missing_epoch_s >= site->site_settle_seconds.number);
	return !number_of(lines, "failed") && !number_of(lines, "exit_status") &&
	    (!has_waited || (query->reports.count && !record->task_count));
}

/* A busy master may give the kill that was meant for a requeued run to the next, as if by qdel. */
static bool was_killed_before_start(struct arena *a, const struct record *record,
    const struct listed_job *job, const struct strings *lines)
{
	if (!record->is_shared || record->cancelled_epoch_s || is_deleted_by_account(lines) ||
	    number_of(lines, "exit_status") != EXIT_AFTER_NOTICE)
		return false;
	int64_t task = record->task_count ? strtoll(job->task, NULL, 10) - 1 : 0;
	int64_t runs = task_count_runs(a, record, task);
	return task_run_started_epoch_s(a, record, task, runs) + CLOCK_SKEW_S <
	    listed_epoch_s(string_trim(a, value_of(lines, "start_time")));
}

static void take_run(struct arena *a, const struct site *site, struct status_query *query,
    const struct strings *lines, struct name_set *rescheduled_tasks)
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
	if (!*value_of(lines, "exit_status") || may_be_of_another_host(a, site, query, &job, lines))
		return;
	const char *task_id = arena_printf(a, "%s %s", record_id(a, record), job.task);
	bool is_rerun = name_set_get(rescheduled_tasks, task_id) != NULL;
	/* A requeue renews the time of submission. */
	if (is_rerun && record->key && job_match(record, &job) == MATCH_LATER)
		job.submitted_epoch_s = 0;
	if (!query_is_about(query, &job, true))
		return;

	struct task_report report = report_of_run(a, site, record, lines);
	if (report.status.state == STATE_DONE && job_match(record, &job) != MATCH_SAME)
		return;
	if (number_of(lines, "failed") == FAILED_RESCHEDULED)
		name_set_put(rescheduled_tasks, task_id, query);
	if (record->key && !record->may_rerun && name_set_get(rescheduled_tasks, task_id))
		report = report_of_verdict(STATE_FAILED, REASON_REQUEUED);
	else if (is_rerun && report.status.state == STATE_CANCELLED &&
	    was_killed_before_start(a, record, &job, lines))
		report = report_of_verdict(STATE_FAILED,
		    "Grid Engine requeued it, and then killed it before it ran again");
	query_add_report(a, query, &job, report);
}

struct run_reader {
	struct arena *arena;
	const struct site *site;
	const struct query_batch *batch;
	struct name_set rescheduled_tasks;
};

static void take_paragraph(struct run_reader *r, const struct strings *lines)
{
	const char *number = r->batch->numbers.count == 1
	    ? r->batch->numbers.items[0]
	    : string_trim(r->arena, value_of(lines, "jobnumber"));
	FOR_EACH (query, batch_queries_about(r->batch, number))
		take_run(r->arena, r->site, *query, lines, &r->rescheduled_tasks);
}

/* False if no other job would get a better answer. */
static bool ask_qacct(struct arena *a, const struct site *site, const struct query_batch *batch,
    const struct child *qacct)
{
	struct child_result result = child_run(a, qacct);
	if (result.exit_code != 0 &&
	    child_said_any(
	        &result, CHILD_ARGV("no jobs running since startup", "accounting: No such file")))
		return false;
	if (result.exit_code != 0 && !child_said(&result, "not found")) {
		queries_fail(&batch->queries, result.words);
		return false;
	}
	/* One paragraph for each run, the latest last. */
	struct run_reader reader = { a, site, batch, .rescheduled_tasks.arena = a };
	struct strings lines = strings_split(a, result.out, "\n");
	struct strings run = { 0 };
	FOR_EACH (line, &lines) {
		if (**line == '=') {
			take_paragraph(&reader, &run);
			run.count = 0;
		}
		strings_add(a, &run, *line);
	}
	take_paragraph(&reader, &run);
	return true;
}

/* qacct reads the whole file for one job, and takes no list of jobs. So it gets only their lines.
 */
static bool ask_about_excerpt(
    struct arena *a, const struct site *site, const struct query_batch *batch)
{
	struct child qacct = sge_command(a, site, CHILD_ARGV("qacct", "-f", "/dev/stdin", "-j"));
	qacct.input = sge_accounting_excerpt(a, site, &batch->by_number);
	if (qacct.input && *qacct.input)
		ask_qacct(a, site, batch, &qacct);
	return qacct.input != NULL;
}

void sge_query_accounting(
    struct arena *a, const struct site *site, const struct status_queries *queries)
{
	struct query_batches batches = queries_in_batches(a, queries, JOBS_PER_PASS);
	FOR_EACH (batch, &batches) {
		if ((*batch)->numbers.count > 1 && ask_about_excerpt(a, site, *batch))
			continue;
		struct query_batches singles = queries_in_batches(a, &(*batch)->queries, 1);
		FOR_EACH (single, &singles) {
			struct child qacct = sge_command(
			    a, site, CHILD_ARGV("qacct", "-j", (*single)->numbers.items[0]));
			if (ask_qacct(a, site, *single, &qacct))
				continue;
			for (struct query_batch **rest = single;
			     rest < singles.items + singles.count; rest++)
				queries_fail(
				    &(*rest)->queries, (*single)->queries.items[0]->failure);
			break;
		}
	}
}
