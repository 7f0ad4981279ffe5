#include "cmd/run_watch.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/interrupt.h"
#include "base/units.h"
#include "cmd/job_list.h"
#include "jobs/control.h"
#include "jobs/settle.h"
#include "store/result.h"

enum {
	LOOK_MS = 100,
	LONGEST_REST_MS = 2000,
	FIRST_QUERY_PAUSE_MS = 500,
	PATIENCE_MS = 3000,
	BLOCK_BYTES = 64 * 1024,
	MAX_NAMED_RANKS = 5
};

struct rank_file {
	const char *path;
	const char *label;
	FILE *to;
	off_t shown_bytes;
	bool is_within_line;
};

struct rank_files {
	VECTOR_OF(struct rank_file);
};

static void show_lines(struct rank_file *file, const char *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		const char *end = memchr(bytes + done, '\n', length - done);
		size_t line_bytes = end ? (size_t)(end - bytes) + 1 - done : length - done;
		fputs(file->is_within_line ? "" : file->label, file->to);
		fwrite(bytes + done, 1, line_bytes, file->to);
		file->is_within_line = !end;
		done += line_bytes;
	}
	file->shown_bytes += (off_t)length;
}

/* Whole lines only, so that ranks do not cut into each other. Opened anew, which NFS needs. */
static bool show_block(struct rank_file *file, bool has_ended)
{
	char block[BLOCK_BYTES];
	int fd = open(file->path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	size_t length = (size_t)larger_of(pread(fd, block, sizeof block, file->shown_bytes), 0);
	close(fd);
	bool is_full = length == sizeof block;
	const char *last_break = memrchr(block, '\n', length);
	if (last_break && (is_full || !has_ended))
		length = (size_t)(last_break - block) + 1;
	else if (!is_full && !has_ended)
		length = 0;
	show_lines(file, block, length);
	if (has_ended && !is_full && file->is_within_line && *file->label) {
		fputc('\n', file->to);
		file->is_within_line = false;
	}
	return is_full;
}

/* Returns whether there is more to show at once. */
static bool show_news(const struct rank_files *files, bool has_ended)
{
	bool has_more = false;
	FOR_EACH (file, files) {
		bool is_full = show_block(file, has_ended);
		while (is_full && (has_ended || file->is_within_line) && !interrupt_pending())
			is_full = show_block(file, has_ended);
		has_more |= is_full;
	}
	fflush(stdout);
	return has_more;
}

/* A job that waits or is out of reach shows nothing, so each such spell gets one note. */
static void note_delay(
    const struct invocation *call, const struct task_status *status, enum job_state *noted)
{
	bool is_delayed = status->state != STATE_RUNNING && !job_state_is_final(status->state);
	if (is_delayed && status->state != *noted)
		diag_note(call->diags, NOWHERE, "scheduler-notice", "the job is %s%s%s",
		    job_state_name(status->state), status->reason ? ": " : "",
		    status->reason ? status->reason : "");
	diags_print(call->diags, stderr);
	*noted = status->state;
}

/* `noted` NULL notes nothing. */
static bool has_ended(
    const struct invocation *call, const struct record *record, enum job_state *noted)
{
	const struct site *site = call->site;
	struct arena *a = arena_new();
	struct job_status job = { .record = record_reload(a, record) };
	if (job.record)
		jobs_settle(a, site, &job, 1);
	if (job.record && noted)
		note_delay(call, &job.whole, noted);
	bool is_over = !job.record || job_state_is_final(job.whole.state);
	arena_free(a);
	return is_over;
}

static enum outcome cancel_run(const struct invocation *call, struct job_status *job)
{
	const char *id = record_id(call->arena, job->record);
	jobs_settle(call->arena, call->site, job, 1);
	enum outcome outcome =
	    control_job(call->arena, call->site, job, ACTION_CANCEL, call->diags);
	if (outcome == OUTCOME_OK) {
		diag_error(call->diags, NOWHERE, "job-failed", "interrupted: %s is cancelled", id);
		return OUTCOME_JOB_FAILED;
	}
	diag_error(
	    call->diags, NOWHERE, "outcome-unknown", "interrupted, but the job may still run");
	diag_hint(call->diags, "end it with cebatch cancel %s", id);
	return OUTCOME_UNKNOWN;
}

static void report_failed_ranks(const struct invocation *call, const char *directory, int64_t ranks)
{
	struct arena *a = call->arena;
	struct text named = { .arena = a };
	int64_t failed = 0;
	for (int64_t rank = 0; rank < ranks; rank++) {
		const char *text = file_read(
		    a, arena_printf(a, "%s/%" PRId64 ".exit", directory, rank), KIB_BYTES, NULL);
		int64_t code;
		if (text && parse_integer(string_trim(a, text), &code) && code &&
		    failed++ < MAX_NAMED_RANKS)
			text_add_item(&named, "; ",
			    arena_printf(
			        a, "rank %" PRId64 ": %s", rank, reason_exit(a, (int)code)));
	}
	if (failed)
		diag_note(call->diags, NOWHERE, "job-failed", "%" PRId64 " of %s failed: %s%s",
		    failed, format_count(a, ranks, "rank"), text_string(&named),
		    failed > MAX_NAMED_RANKS ? "; ..." : "");
}

static struct rank_files files_of(
    const struct invocation *call, const char *directory, int64_t ranks)
{
	struct arena *a = call->arena;
	struct rank_files files = { 0 };
	for (int64_t rank = 0; rank < ranks; rank++) {
		const char *stem = path_join(a, directory, format_integer(a, rank));
		const char *label =
		    option_is_given(call, "label") ? arena_printf(a, "%" PRId64 ": ", rank) : "";
		VECTOR_PUSH(a, &files,
		    (struct rank_file){ arena_printf(a, "%s.out", stem), label, .to = stdout });
		VECTOR_PUSH(a, &files,
		    (struct rank_file){ arena_printf(a, "%s.err", stem), label, .to = stderr });
	}
	return files;
}

enum outcome run_watch(
    const struct invocation *call, struct record *record, const char *directory, int64_t ranks)
{
	struct rank_files files = files_of(call, directory, ranks);
	struct job_status job = { .record = record };
	const char *result = task_file(call->arena, record, 0, "result");
	int64_t pause_ms = FIRST_QUERY_PAUSE_MS;
	int64_t query_ms = monotonic_ms() + pause_ms;
	int64_t patience_end_ms = monotonic_ms() + PATIENCE_MS;
	enum job_state noted = STATE_RUNNING;
	signal(SIGPIPE, SIG_IGN); /* a reader that leaves cancels the job, as Ctrl-C does */

	for (bool is_over = false; !is_over;) {
		/* Thousands of files on NFS take a while, so rest at least as long again. */
		int64_t look_start_ms = monotonic_ms();
		if (!show_news(&files, false))
			sleep_ms(smaller_of(
			    larger_of(LOOK_MS, monotonic_ms() - look_start_ms), LONGEST_REST_MS));
		if (interrupt_pending() || ferror(stdout))
			return cancel_run(call, &job);
		if (monotonic_ms() < query_ms && !file_exists(result))
			continue;
		is_over = has_ended(call, record, monotonic_ms() < patience_end_ms ? NULL : &noted);
		pause_ms = smaller_of(2 * pause_ms, call->site->site_poll_seconds.number * 1000);
		query_ms = monotonic_ms() + pause_ms;
	}
	show_news(&files, true);
	report_failed_ranks(call, directory, ranks);
	return job_list_await(call, &(struct job_list){ &job, 1, 1 });
}
