#include "cmd/output_follow.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/units.h"
#include "cmd/job_walk.h"
#include "jobs/settle.h"
#include "store/result.h"
#include "store/salvage.h"

enum { LOOK_MS = 200, PIECE_BYTES = 65536 };

struct following {
	int64_t task;
	bool is_on_terminal;
};

struct stream {
	const char *name; /* as the job gave it; NULL if it gave none */
	FILE *to;
	int fd; /* it stays open when the file is moved or removed at the job's end */
};

static int open_regular(const char *path)
{
	struct stat info;
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0 || (fstat(fd, &info) == 0 && S_ISREG(info.st_mode)))
		return fd;
	close(fd);
	return -1;
}

/* Before the task has started, a file of that name is an earlier job's. */
static int open_stream(
    struct arena *a, const struct record *record, int64_t task, const char *name, bool has_ended)
{
	if (!task_started_epoch_s(a, record, task))
		return -1;
	const char *parameter =
	    file_read(a, task_file(a, record, task, "parameter"), JOB_MAX_PATH_BYTES, NULL);
	name = parameter ? string_replace(a, name, JOB_PARAMETER_MARK, parameter) : name;
	if (*name == '/')
		return open_regular(name);
	int fd = open_regular(path_join(a, task_file(a, record, task, "work"), name));
	if (fd >= 0 || !has_ended)
		return fd;
	return open_regular(path_join(
	    a, task_output_dir(a, record, record->output_dir, task), path_base_name(name)));
}

static void copy_news(const struct stream *stream, bool hides_controls)
{
	char piece[PIECE_BYTES];
	for (ssize_t got; stream->fd >= 0 && !ferror(stream->to) &&
	     (got = read(stream->fd, piece, sizeof piece)) > 0;) {
		for (ssize_t i = 0; hides_controls && i < got; i++)
			if ((piece[i] < ' ' || piece[i] > '~') && piece[i] != '\n' &&
			    piece[i] != '\t')
				piece[i] = '?';
		fwrite(piece, 1, (size_t)got, stream->to);
	}
	fflush(stream->to);
}

static bool is_over(const struct job_status *job, int64_t task)
{
	return !job->tasks.count || job->whole.is_stuck ||
	    job_state_is_final(job->tasks.items[task].state);
}

/* The spool is looked at often, and the scheduler seldom. */
static void follow(struct job_batch *batch, struct stream streams[2])
{
	const struct following *following = batch->context;
	const struct site *site = batch->call.site;
	const struct record *record = batch->jobs.items[0].record;
	bool has_ended = is_over(&batch->jobs.items[0], following->task);
	bool had_result = false;
	for (int64_t asked_ms = monotonic_ms();; sleep_ms(has_ended ? 0 : LOOK_MS)) {
		struct arena *a = arena_new();
		bool is_last = has_ended || ferror(stdout);
		for (struct stream *stream = streams; stream < streams + 2; stream++) {
			if (stream->name && stream->fd < 0)
				stream->fd = open_stream(
				    a, record, following->task, stream->name, has_ended);
			/* Another account's text must not steer root's terminal. */
			copy_news(stream, following->is_on_terminal && batch->visit->fd >= 0);
		}
		visit_flush(batch->visit);
		bool has_result = task_finished_epoch_s(a, record, following->task) != 0;
		if (!is_last &&
		    (has_result != had_result ||
		        monotonic_ms() - asked_ms >= site->site_poll_seconds.number * 1000)) {
			struct job_status job = { .record = record_reload(a, record) };
			if (job.record)
				jobs_settle(a, site, &job, 1);
			has_ended = is_over(&job, following->task);
			had_result = has_result;
			asked_ms = monotonic_ms();
		}
		arena_free(a);
		if (is_last)
			return;
	}
}

static enum outcome refuse(const struct invocation *call, const char *why)
{
	diag_error(call->diags, NOWHERE, "not-followed", "cannot follow %s: %s",
	    call->operands.items[0], why);
	return OUTCOME_NO_INPUT;
}

static enum outcome follow_job(struct job_batch *batch)
{
	const struct invocation *call = &batch->call;
	const struct following *following = batch->context;
	const struct job_status *job = &batch->jobs.items[0];
	const struct record *record = job->record;
	if (record->damage && !record_report_damage(record, call->diags))
		return OUTCOME_NO_INPUT;
	if (following->task >= record_task_total(record))
		return usage_error(call, "the job has only %s",
		    format_count(call->arena, record_task_total(record), "task"));
	if (!record->std_output && !record->std_error)
		return refuse(call, "no StdOutput or StdError is on record for it");
	if (!record->is_shared)
		return refuse(call, "its node shares no file system with this host");
	if (call->site->site_scratch_dir.text && !is_over(job, following->task)) {
		diag_note(call->diags, NOWHERE, "not-followed",
		    "streams in site.scratch_dir are on the node, and show only when the job ends");
		diags_print(call->diags, stderr);
	}
	struct stream streams[] = { { record->std_output, stdout, -1 },
		{ string_equals(record->std_error, record->std_output) ? NULL : record->std_error,
		    stderr, -1 } };
	follow(batch, streams);
	for (size_t i = 0; i < COUNT_OF(streams); i++)
		if (streams[i].fd >= 0)
			close(streams[i].fd);
	if (streams[0].fd < 0 && streams[1].fd < 0)
		return refuse(
		    call, "it has not started, or has left no stream where this host can read it");
	return OUTCOME_OK;
}

enum outcome output_follow(const struct invocation *call)
{
	struct following following = { .is_on_terminal =
		                           isatty(STDOUT_FILENO) || isatty(STDERR_FILENO) };
	if (call->operands.count != 1 || option_is_given(call, "output-dir") ||
	    option_is_given(call, "json") || option_is_given(call, "dry-run"))
		return usage_error(
		    call, "--follow takes one job, and no --output-dir, --json or --dry-run");
	if (!option_integer(call, "task", 0, JOB_MAX_TASKS, &following.task))
		return OUTCOME_USAGE;
	return job_walk_run(call,
	    &(struct job_walk){ .selection.selector.names = call->operands,
	        .work = follow_job,
	        .context = &following });
}
