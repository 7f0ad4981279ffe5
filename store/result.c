#include "store/result.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/compat.h"
#include "base/files.h"
#include "base/units.h"
#include "base/uri.h"
#include "store/salvage.h"

enum { RESULT_MAX_BYTES = 16 * 1024 * 1024, SHELL_SIGNAL_BASE = 128 };

static const char *value_of(const struct strings *lines, const char *name)
{
	FOR_EACH (line, lines)
		if (string_starts_with(*line, name) && (*line)[strlen(name)] == ' ')
			return *line + strlen(name) + 1;
	return "";
}

/*
 * After a path under JOB_DIR/run has been tried: that may be a file by now, or be about to become
 * one. See store/tidy.h. It leaves errno alone.
 */
static const char *folded_run(struct arena *a, const char *job_dir, bool has_ended)
{
	int cause = errno;
	const char *text = NULL;
	if (has_ended)
		text =
		    file_read(a, path_join(a, job_dir, FOLDED_RUN_DRAFT), RESULT_MAX_BYTES, NULL);
	if (!text && (has_ended || cause == ENOTDIR))
		text = file_read(a, path_join(a, job_dir, "run"), RESULT_MAX_BYTES, NULL);
	errno = cause;
	return text;
}

static struct strings folded_lines(struct arena *a, const char *job_dir, bool has_ended)
{
	const char *text = folded_run(a, job_dir, has_ended);
	return strings_split(a, text ? text : "", "\n");
}

static bool may_be_folded(const struct record *record)
{
	return record->ended.count && !record->task_count;
}

static bool parse_marker(
    struct arena *a, const char *text, int64_t epoch_s, struct start_marker *marker)
{
	struct strings parts = strings_split(a, text ? text : "", " ");
	if (parts.count == 2)
		*marker = (struct start_marker){ parts.items[0], parts.items[1], epoch_s };
	return parts.count == 2;
}

bool start_marker_read(struct arena *a, const char *path, struct start_marker *marker)
{
	const char *target = file_read_link(a, path);
	return target && parse_marker(a, target, file_changed_epoch_s(path), marker);
}

bool start_marker_find(struct arena *a, const char *job_dir, struct start_marker *marker)
{
	struct strings tasks = { 0 };
	if (!directory_list(a, path_join(a, job_dir, "run"), &tasks)) {
		struct strings lines = folded_lines(a, job_dir, true);
		return parse_marker(a, value_of(&lines, "marker"),
		    strtoll(value_of(&lines, "started"), NULL, 10), marker);
	}
	FOR_EACH (task, &tasks)
		if (start_marker_read(
		        a, arena_printf(a, "%s/run/%s/started", job_dir, *task), marker))
			return true;
	return false;
}

static int64_t time_of(
    struct arena *a, const struct record *record, int64_t task, const char *file, const char *line)
{
	int64_t epoch_s = file_changed_epoch_s(task_file(a, record, task, file));
	if (epoch_s)
		return epoch_s;
	struct strings lines = folded_lines(a, record->job_dir, may_be_folded(record));
	return strtoll(value_of(&lines, line), NULL, 10);
}

int64_t task_started_epoch_s(struct arena *a, const struct record *record, int64_t task)
{
	return time_of(a, record, task, "started", "started");
}

int64_t task_finished_epoch_s(struct arena *a, const struct record *record, int64_t task)
{
	return time_of(a, record, task, "result", "finished");
}

const char *task_result_text(struct arena *a, const struct record *record, int64_t task)
{
	const char *text =
	    file_read(a, task_file(a, record, task, "result"), RESULT_MAX_BYTES, NULL);
	return text ? text : folded_run(a, record->job_dir, may_be_folded(record));
}

const char *task_usage_text(struct arena *a, const struct record *record, int64_t task)
{
	const char *text = file_read(a, task_file(a, record, task, "usage"), KIB_BYTES, NULL);
	if (text)
		return text;
	struct strings lines = folded_lines(a, record->job_dir, may_be_folded(record));
	return *value_of(&lines, "usage") ? value_of(&lines, "usage") : NULL;
}

void task_list_kept(
    struct arena *a, const struct record *record, int64_t task, struct strings *names)
{
	directory_list(a, task_file(a, record, task, SALVAGE_REGISTER), names);
	struct strings lines = folded_lines(a, record->job_dir, may_be_folded(record));
	FOR_EACH (line, &lines)
		if (string_starts_with(*line, "kept "))
			strings_add(a, names, uri_file_name(a, *line + strlen("kept ")));
}

const char *spool_output_dir(struct arena *a, const char *job_dir)
{
	const char *linked = file_read_link(a, path_join(a, job_dir, "output_dir"));
	struct strings lines = folded_lines(a, job_dir, true);
	return linked || !*value_of(&lines, "output_dir")
	    ? linked
	    : uri_decode(a, value_of(&lines, "output_dir"));
}

/* Listing the directory also makes an NFS client look again. */
const char *spool_list_started(struct arena *a, const struct record *record, struct strings *names)
{
	if (!record->job_dir || directory_list(a, path_join(a, record->job_dir, "run"), names) ||
	    !record->is_shared)
		return NULL;
	if (errno == ENOTDIR && file_exists(path_join(a, record->job_dir, "run"))) {
		strings_add(a, names, "0");
		return NULL;
	}
	/* A file system that is not mounted has no files either. */
	const char *certain_dir =
	    record->wrapper_version ? record->job_dir : path_directory(a, record->job_dir);
	struct strings entries = { 0 };
	if (errno != ENOENT || !directory_list(a, certain_dir, &entries))
		return arena_printf(a, "cannot read %s: %s", certain_dir, strerror(errno));
	/* It may have come back in between. */
	directory_list(a, path_join(a, record->job_dir, "run"), names);
	return NULL;
}

int64_t task_run_started_epoch_s(
    struct arena *a, const struct record *record, int64_t task, int64_t run)
{
	const char *marker = run > 1 ? arena_printf(a, "started.%" PRId64, run) : "started";
	return file_changed_epoch_s(task_file(a, record, task, marker));
}

int64_t task_count_runs(struct arena *a, const struct record *record, int64_t task)
{
	int64_t runs = 1;
	while (record->may_rerun && task_run_started_epoch_s(a, record, task, runs + 1))
		runs++;
	return runs;
}

const char *task_file(struct arena *a, const struct record *record, int64_t task, const char *name)
{
	return arena_printf(a, "%s/run/%" PRId64 "/%s", record->job_dir, task, name);
}

const char *start_log_last_words(struct arena *a, const struct record *record)
{
	enum { LINES_QUOTED = 3, LINE_QUOTED_BYTES = 200 };
	const char *path = path_join(a, record->job_dir, START_LOG_NAME);
	const char *log = file_read(a, path, MIB_BYTES, NULL);
	if (!log)
		return errno == EFBIG ? arena_printf(a, "see %s", path) : NULL;
	struct strings lines = strings_split(a, log, "\r\n");
	struct text words = { .arena = a };
	for (size_t i = lines.count > LINES_QUOTED ? lines.count - LINES_QUOTED : 0;
	     i < lines.count; i++)
		text_add_item(
		    &words, "; ", arena_printf(a, "%.*s", LINE_QUOTED_BYTES, lines.items[i]));
	return string_printable(a, text_string(&words));
}

void start_log_remove(struct arena *a, const struct record *record)
{
	const char *path = path_join(a, record->job_dir, START_LOG_NAME);
	const char *in_home = file_read_link(a, path);
	if (in_home && string_starts_with(path_base_name(in_home), START_LOG_IN_HOME))
		unlink(in_home);
	unlink(path);
}

static const char *reason_limit(struct arena *a, const char *what, int64_t limit, const char *unit)
{
	if (!limit)
		return arena_printf(a, "killed at the %s limit", what);
	return arena_printf(a, "killed at the %s limit of %" PRId64 " %s", what, limit, unit);
}

const char *reason_wall_time(struct arena *a, const struct record *record)
{
	return reason_limit(a, "wall time", record->wall_s, "s");
}

const char *reason_cpu_time(struct arena *a, const struct record *record)
{
	return reason_limit(a, "CPU time", record->cpu_s, "s");
}

const char *reason_memory(struct arena *a, int64_t limit_mib)
{
	return reason_limit(a, "memory", limit_mib, "MiB");
}

static bool is_signal_code(int exit_code)
{
	return exit_code > SHELL_SIGNAL_BASE && exit_code < SHELL_SIGNAL_BASE + NSIG;
}

/* A program's own faults are no scheduler's doing. */
static bool may_be_sent(int exit_code)
{
	int number = exit_code - SHELL_SIGNAL_BASE;
	return is_signal_code(exit_code) && number != SIGSEGV && number != SIGABRT &&
	    number != SIGBUS && number != SIGFPE && number != SIGILL;
}

const char *reason_exit(struct arena *a, int exit_code)
{
	if (!is_signal_code(exit_code))
		return arena_printf(a, "exit code %d", exit_code);
	int number = exit_code - SHELL_SIGNAL_BASE;
	const char *name = compat_signal_name(number);
	return arena_printf(a, "killed by signal %d (SIG%s)", number, name ? name : "RT");
}

static const char *reason_of_limit(
    struct arena *a, const struct record *record, const char *cause, const char *detail)
{
	if (string_equals(cause, "wall_time"))
		return reason_wall_time(a, record);
	if (string_equals(cause, "cpu_time"))
		return reason_cpu_time(a, record);
	if (string_equals(cause, "memory"))
		return arena_printf(a, "%s: %s", reason_memory(a, record->ram_mib), detail);
	/* Grid Engine's one signal for both; the wrapper has ruled out the CPU time it knows of. */
	if (string_equals(cause, "soft_limit") && record->ram_mib && !record->vmem_mib)
		return arena_printf(
		    a, "%s, or at a limit on CPU time", reason_memory(a, record->ram_mib));
	if (string_equals(cause, "soft_limit"))
		return record->vmem_mib ? reason_memory(a, record->vmem_mib)
		                        : reason_cpu_time(a, record);
	return NULL;
}

static void weigh(struct arena *a, const struct record *record, const char *cause,
    const char *detail, struct result *result)
{
	struct task_status *status = &result->status;
	status->state = STATE_FAILED;
	status->reason = reason_of_limit(a, record, cause, detail);
	result->weight = status->reason ? RESULT_LIMIT : RESULT_CERTAIN;
	if (status->reason)
		return;

	if (string_equals(cause, "stopped")) {
		result->weight = RESULT_STOPPED;
		status->reason = arena_printf(a, "stopped from outside with the signal %s", detail);
	} else if (string_equals(cause, "requeued")) {
		status->reason = REASON_REQUEUED;
	} else if (string_equals(cause, "missing_executable")) {
		status->reason = arena_printf(a, "missing executable: %s", detail);
	} else if (*cause || !status->has_exit_code) {
		status->reason =
		    arena_printf(a, "%s failed: %s", *cause ? cause : "the wrapper", detail);
	} else if (status->exit_code) {
		result->weight = may_be_sent(status->exit_code) ? RESULT_SIGNAL : RESULT_CERTAIN;
		status->reason = reason_exit(a, status->exit_code);
	} else {
		status->state = STATE_DONE;
	}
}

static const char *remarks_on_outputs(struct arena *a, const struct strings *lines)
{
	struct text remarks = { .arena = a };
	if (*value_of(lines, "missing"))
		text_printf(&remarks, "the job did not write %s", value_of(lines, "missing"));
	if (*value_of(lines, "renamed"))
		text_add_item(&remarks, "; ",
		    arena_printf(a, "outputs of the same name are saved under their paths: %s",
		        value_of(lines, "renamed")));
	return remarks.data;
}

struct result result_read(struct arena *a, const struct record *record, int64_t task)
{
	struct result result = { 0 };
	const char *text = record->fetched_results ? record->fetched_results[task] : NULL;
	if (!text && record->job_dir) {
		text = task_result_text(a, record, task);
		result.error = text || errno == ENOENT ? 0 : errno;
	}
	result.is_damaged =
	    text && (!string_starts_with(text, "format 1\n") || !string_ends_with(text, "\nend\n"));
	if (!text || result.is_damaged)
		return result;

	struct strings lines = strings_split(a, text, "\n");
	int64_t exit_code = 0;
	result.native_id = value_of(&lines, "job_id");
	result.status.host = value_of(&lines, "host");
	result.status.has_exit_code = parse_integer(value_of(&lines, "exit_code"), &exit_code);
	result.status.exit_code = (int)exit_code;
	result.status.has_result = true;
	if (!parse_integer(value_of(&lines, "run"), &result.status.runs))
		result.status.runs = 1;
	/* On several hosts, the limit followed the cores that the job got. */
	struct record limits = *record;
	int64_t ram_mib;
	if (parse_integer(value_of(&lines, "ram_mib"), &ram_mib))
		limits.ram_mib = ram_mib;
	weigh(a, &limits, value_of(&lines, "cause"), string_trim(a, value_of(&lines, "detail")),
	    &result);
	if (result.status.state == STATE_DONE)
		result.status.reason = remarks_on_outputs(a, &lines);
	FOR_EACH (line, &lines)
		if (string_starts_with(*line, "output "))
			strings_add(a, &result.uploads, *line + strlen("output "));
	return result;
}
