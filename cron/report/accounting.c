#include "cron/report/accounting.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backends/backend.h"
#include "base/files.h"
#include "base/units.h"

enum {
	LINE_MAX_BYTES = 4 * MIB_BYTES, /* Torque lists every core of a job */
	PIECE_BYTES = 128 * KIB_BYTES,
	PROGRESS_EVERY_MS = 500,
};

struct reader {
	const struct cron_run *run;
	struct summary *summary;
	struct accounting_line line;
	accounting_parser *last_parser;
	char *buffer;
	int64_t progress_due_ms; /* 0 where none is shown */
	bool has_shown_progress;
	bool has_sound_line;

	struct reader_file {
		const char *name;
		size_t held_bytes; /* of a line that has not ended yet */
		bool is_in_long_line;
		int64_t line_count;
		int64_t bad_count;
		int64_t first_bad_line;
	} file;
};

static enum line_kind parse_line(struct reader *r, char *line, size_t length, struct usage *usage)
{
	if (!length || *line == '#')
		return LINE_OTHER;
	if (memchr(line, '\0', length))
		return LINE_BAD;
	r->line.text = line;
	r->line.length = length;
	enum line_kind kind = r->last_parser ? r->last_parser(&r->line, usage) : LINE_FOREIGN;
	for (const struct backend *const *row = backends; *row && kind == LINE_FOREIGN; row++) {
		accounting_parser *parse = (*row)->parse_accounting;
		if (parse && (kind = parse(&r->line, usage)) != LINE_FOREIGN)
			r->last_parser = parse;
	}
	return kind;
}

/* There is room for a NUL after the line. */
static void take_line(struct reader *r, char *line, size_t length)
{
	struct usage usage = { 0 };
	length -= length && line[length - 1] == '\r';
	line[length] = '\0';
	if (r->file.line_count++ == 0 && string_starts_with(line, BYTE_ORDER_MARK)) {
		line += strlen(BYTE_ORDER_MARK);
		length -= strlen(BYTE_ORDER_MARK);
	}
	bool has_content = length && *line != '#';
	enum line_kind kind =
	    r->file.is_in_long_line ? LINE_BAD : parse_line(r, line, length, &usage);
	r->file.is_in_long_line = false;
	if (kind == LINE_OTHER || (kind == LINE_JOB && summary_add(r->summary, &usage)))
		r->has_sound_line |= has_content;
	else if (r->file.bad_count++ == 0)
		r->file.first_bad_line = r->file.line_count;
}

/* `added_bytes` have been put into the buffer, after those that it held. */
static void take_added(struct reader *r, size_t added_bytes)
{
	char *line = r->buffer;
	char *unsearched = r->buffer + r->file.held_bytes;
	char *end = unsearched + added_bytes;
	for (char *newline; (newline = memchr(unsearched, '\n', (size_t)(end - unsearched)));) {
		take_line(r, line, (size_t)(newline - line));
		line = unsearched = newline + 1;
	}
	r->file.held_bytes = (size_t)(end - line);
	if (r->file.held_bytes > LINE_MAX_BYTES) {
		r->file.is_in_long_line = true;
		r->file.held_bytes = 0;
	}
	memmove(r->buffer, line, r->file.held_bytes);
}

static void show_progress(struct reader *r, int64_t done_bytes, int64_t size_bytes)
{
	if (!r->progress_due_ms || monotonic_ms() < r->progress_due_ms)
		return;
	r->progress_due_ms = monotonic_ms() + PROGRESS_EVERY_MS;
	r->has_shown_progress = true;
	fprintf(stderr, "\r\033[Kreading %s: %" PRId64 " jobs",
	    string_printable(r->run->arena, path_base_name(r->file.name)), r->summary->total.jobs);
	if (size_bytes > 0 && size_bytes >= done_bytes)
		fprintf(stderr, ", %" PRId64 "%%", done_bytes * 100 / size_bytes);
}

static void finish_file(struct reader *r)
{
	if (r->file.held_bytes || r->file.is_in_long_line)
		take_line(r, r->buffer, r->file.held_bytes);
	r->line.header = NULL;
	r->summary->bad_lines += r->file.bad_count;
	if (r->file.bad_count)
		diag_warning(r->run->diags, NOWHERE, "bad-accounting",
		    "%s:%" PRId64 ": this is no accounting record; %s of %" PRId64 " left out",
		    r->file.name, r->file.first_bad_line,
		    format_count(r->run->arena, r->file.bad_count, "line"), r->file.line_count);
}

static enum outcome report_unreadable(const struct reader *r, const char *path)
{
	diag_error(
	    r->run->diags, NOWHERE, "unreadable", "cannot read %s: %s", path, strerror(errno));
	return OUTCOME_NO_INPUT;
}

static enum outcome read_descriptor(struct reader *r, int fd, const char *name)
{
	struct stat status;
	int64_t size_bytes = fstat(fd, &status) == 0 ? status.st_size : 0;
	r->file = (struct reader_file){ .name = name };
	for (int64_t done_bytes = 0; !cron_run_is_overdue(r->run);) {
		if (poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, PROGRESS_EVERY_MS) <= 0)
			continue;
		ssize_t got = read(fd, r->buffer + r->file.held_bytes, PIECE_BYTES);
		if (got < 0)
			return report_unreadable(r, name);
		if (got == 0) {
			finish_file(r);
			return OUTCOME_OK;
		}
		if (!done_bytes && got > 1 && memcmp(r->buffer, "\x1f\x8b", 2) == 0) {
			diag_error(r->run->diags, NOWHERE, "unreadable", "%s is compressed", name);
			diag_hint(
			    r->run->diags, "use zcat -f FILE... | cebatch report --accounting -");
			return OUTCOME_NO_INPUT;
		}
		take_added(r, (size_t)got);
		done_bytes += got;
		show_progress(r, done_bytes, size_bytes);
	}
	return OUTCOME_TRY_LATER;
}

static enum outcome read_file(struct reader *r, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return report_unreadable(r, path);
	enum outcome outcome = read_descriptor(r, fd, path);
	close(fd);
	return outcome;
}

static enum outcome read_path(struct reader *r, const char *path)
{
	struct strings names = { 0 };
	enum outcome outcome = OUTCOME_OK;
	if (string_equals(path, "-"))
		return read_descriptor(r, STDIN_FILENO, "standard input");
	if (!directory_list(r->run->arena, path, &names))
		return read_file(r, path);
	for (size_t i = 0; i < names.count && outcome == OUTCOME_OK; i++)
		outcome = read_file(r, path_join(r->run->arena, path, names.items[i]));
	return outcome;
}

static bool take_from_child(void *reader, const char *bytes, size_t length)
{
	struct reader *r = reader;
	for (size_t piece_bytes; length; bytes += piece_bytes, length -= piece_bytes) {
		piece_bytes = length < PIECE_BYTES ? length : PIECE_BYTES;
		memcpy(r->buffer + r->file.held_bytes, bytes, piece_bytes);
		take_added(r, piece_bytes);
	}
	show_progress(r, 1, 0);
	return true;
}

static enum outcome read_command(struct reader *r, struct child command)
{
	command.timeout_s = r->run->site->cron_deadline_seconds.number;
	command.consume = take_from_child;
	command.consumer = r;
	r->file = (struct reader_file){ .name = command.argv[0] };
	struct child_result result = child_run(r->run->arena, &command);
	if (result.exit_code == 0) {
		finish_file(r);
		return OUTCOME_OK;
	}
	enum outcome outcome = cron_run_query_failed(r->run, &result);
	if (child_said(&result, "storage is disabled"))
		diag_hint(r->run->diags,
		    "give --history; or set cron.accounting to the JobCompLoc of slurm.conf, which "
		    "has no CPU times");
	return outcome;
}

static enum outcome read_site_accounting(struct reader *r)
{
	const struct site *site = r->run->site;
	const struct backend *backend = backend_named(site->site_backend.text);
	struct accounting_source source = { .path = site->cron_accounting.text };
	if (!source.path && backend->find_accounting)
		source = backend->find_accounting(r->run->arena, site, r->summary->since_epoch_s);
	enum outcome earlier = source.earlier_path ? read_path(r, source.earlier_path) : OUTCOME_OK;
	if (source.path)
		return earlier == OUTCOME_OK ? read_path(r, source.path) : earlier;
	if (source.command.argv)
		return read_command(r, source.command);
	diag_error(r->run->diags, NOWHERE, "usage",
	    "report does not know where the accounting of %s is", backend->name);
	diag_hint(r->run->diags, "give --accounting FILE... or --running, or set cron.accounting");
	return OUTCOME_USAGE;
}

enum outcome accounting_read(
    const struct cron_run *run, const struct strings *paths, struct summary *summary)
{
	struct reader r = {
		.run = run,
		.summary = summary,
		.line = { run->arena, .carried = json_object() },
		.buffer = arena_alloc(run->arena, LINE_MAX_BYTES + PIECE_BYTES + 1),
		.progress_due_ms = !run->is_quiet && isatty(STDERR_FILENO)
		    ? monotonic_ms() + PROGRESS_EVERY_MS
		    : 0,
	};
	enum outcome outcome = paths->count ? OUTCOME_OK : read_site_accounting(&r);
	for (size_t i = 0; i < paths->count && outcome == OUTCOME_OK; i++)
		outcome = read_path(&r, paths->items[i]);
	json_decref(r.line.carried);
	if (r.has_shown_progress)
		fputs("\r\033[K", stderr);
	if (outcome != OUTCOME_OK || r.has_sound_line || !summary->bad_lines)
		return outcome;
	diag_error(run->diags, NOWHERE, "bad-accounting",
	    "no line is accounting of Grid Engine, Torque, OpenPBS or Slurm");
	diag_hint(run->diags,
	    "for Slurm, give the output of sacct -aP -o "
	    "JobID,User,Group,Partition,AllocCPUS,Submit,Start,End,Elapsed,TotalCPU,JobName");
	return OUTCOME_REFUSED;
}
