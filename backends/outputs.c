#include "backends/outputs.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "backends/download.h"
#include "backends/result.h"
#include "base/files.h"
#include "base/units.h"
#include "base/uri.h"

static const char *task_directory(
    struct arena *a, const struct record *record, const char *root, int64_t task)
{
	return record->task_count ? path_join(a, root, format_integer(a, task)) : root;
}

/* Returns false if a file is still only in the working directory. */
static bool salvage_into(
    struct arena *a, const struct record *record, int64_t task, const char *directory)
{
	const char *work_dir = task_file(a, record, task, "work");
	bool is_complete = true;
	for (size_t i = 0; i < record->output_patterns.count; i++) {
		const char *pattern = record->output_patterns.items[i];
		const char *name = record->output_names.items[i];
		struct strings files = { 0 };
		if (file_exists(path_join(a, work_dir, pattern)))
			strings_add(a, &files, path_join(a, work_dir, pattern));
		else
			files = paths_matching(a,
			    path_join(a, path_as_pattern(a, work_dir),
			        string_replace(a, pattern, JOB_PARAMETER_MARK, "*")));
		FOR_EACH (file, &files) {
			bool is_renamed = *name && !strstr(name, JOB_PARAMETER_MARK);
			const char *target =
			    path_join(a, directory, is_renamed ? name : path_base_name(*file));
			is_complete &= directory_make(a, directory, ACCESSPERMS) &&
			    (rename(*file, target) == 0 || file_copy_tree(a, *file, target));
		}
	}
	return is_complete;
}

void outputs_salvage(struct arena *a, const struct record *record, int64_t task)
{
	salvage_into(a, record, task, task_directory(a, record, record->output_dir, task));
}

static const char *remote_file(
    struct arena *a, const struct record *record, int64_t task, const char *name)
{
	return arena_printf(a, "%s.%" PRId64 ".%s", record->remote_prefix, task, name);
}

const char *outputs_fetch_result(
    struct arena *a, const struct site *site, const struct record *record, int64_t task)
{
	const char *path = task_file(a, record, task, "result");
	if (!directory_make(a, path_directory(a, path), S_IRWXU))
		return arena_printf(a, "cannot create %s: %s", path, strerror(errno));
	struct download download = download_file(a, site, remote_file(a, record, task, "result"),
	    path, site->site_timeout_seconds.number);
	/* A key that was purged and used again may find the earlier job's result. */
	if (download.problem ||
	    !string_equals(result_read(a, record, task).native_id, record->native_id))
		file_remove_tree(path);
	return download.is_absent ? NULL : download.problem;
}

struct fetch {
	struct arena *arena;
	const struct site *site;
	const struct record *record;
	bool is_dry_run;
	struct strings *fetched;
	struct diags *diags;
};

static enum outcome report_unwritable(const struct fetch *f, const char *path)
{
	diag_error(f->diags, NOWHERE, "unwritable", "cannot write %s: %s", path, strerror(errno));
	return OUTCOME_CANNOT_WRITE;
}

static enum outcome fetch_uploads(const struct fetch *f, int64_t task, const char *directory)
{
	struct arena *a = f->arena;
	struct result result = result_read(a, f->record, task);
	FOR_EACH (name, &result.uploads) {
		const char *target = path_join(a, directory, uri_file_name(a, *name));
		if (!f->is_dry_run && !directory_make(a, directory, ACCESSPERMS))
			return report_unwritable(f, directory);
		const char *url = remote_file(
		    a, f->record, task, arena_printf(a, "out.%s", uri_encode(a, *name, "%")));
		const char *problem = f->is_dry_run
		    ? NULL
		    : download_file(
		          a, f->site, url, target, f->site->site_transfer_timeout_seconds.number)
		          .problem;
		if (problem) {
			diag_error(
			    f->diags, NOWHERE, "transfer", "cannot fetch %s: %s", url, problem);
			return OUTCOME_TRY_LATER;
		}
		strings_add(a, f->fetched, target);
	}
	return OUTCOME_OK;
}

/* The job's output directory may be one that its owner chose, with other files in it. */
static bool is_output(struct arena *a, const struct record *record, const char *name)
{
	for (size_t i = 0; i < record->output_patterns.count; i++) {
		const char *renamed = record->output_names.items[i];
		const char *pattern =
		    path_base_name(*renamed ? renamed : record->output_patterns.items[i]);
		if (string_equals(pattern, name) ||
		    fnmatch(
		        string_replace(a, pattern, JOB_PARAMETER_MARK, "*"), name, FNM_PERIOD) == 0)
			return true;
	}
	return string_starts_with(record->output_dir, record->job_dir);
}

static bool is_same_directory(const char *left, const char *right)
{
	struct stat one;
	struct stat other;
	return stat(left, &one) == 0 && stat(right, &other) == 0 && one.st_dev == other.st_dev &&
	    one.st_ino == other.st_ino;
}

static enum outcome copy_kept(const struct fetch *f, int64_t task, const char *directory)
{
	struct arena *a = f->arena;
	const char *kept_dir = task_directory(a, f->record, f->record->output_dir, task);
	/* The node could not write to the output directory, and we may not be able to either. */
	if (!f->is_dry_run && !salvage_into(a, f->record, task, kept_dir)) {
		kept_dir = directory;
		if (!salvage_into(a, f->record, task, directory))
			return report_unwritable(f, directory);
	}
	bool needs_copy = !f->is_dry_run && !is_same_directory(kept_dir, directory);
	struct strings names = { 0 };
	directory_list(a, kept_dir, &names);
	FOR_EACH (name, &names) {
		const char *target = path_join(a, directory, *name);
		if (!is_output(a, f->record, *name))
			continue;
		if (needs_copy &&
		    (!directory_make(a, directory, ACCESSPERMS) ||
		        !file_copy_tree(a, path_join(a, kept_dir, *name), target)))
			return report_unwritable(f, target);
		strings_add(a, f->fetched, target);
	}
	return OUTCOME_OK;
}

static enum outcome fetch_task(const struct fetch *f, int64_t task, const char *directory)
{
	const struct backend *backend = backend_named(f->record->backend);
	if (f->record->is_shared)
		return copy_kept(f, task, directory);
	if (f->record->remote_prefix || !backend->fetch_outputs)
		return fetch_uploads(f, task, directory);
	enum outcome outcome = f->is_dry_run
	    ? OUTCOME_OK
	    : backend->fetch_outputs(f->arena, f->site, f->record, task, f->diags);
	return outcome == OUTCOME_OK ? copy_kept(f, task, directory) : outcome;
}

enum outcome outputs_fetch(struct arena *a, const struct site *site, const struct job_status *job,
    const char *directory, bool is_dry_run, struct strings *fetched, struct diags *d)
{
	const struct record *record = job->record;
	struct fetch fetch = { a, site, record, is_dry_run, fetched, d };
	if (!record->key) {
		diag_error(d, NOWHERE, "no-record", "this account has no record of %s",
		    record_id(a, record));
		diag_hint(
		    d, "it was purged, or submitted by another account, program or site.state_dir");
		return OUTCOME_REFUSED;
	}
	enum outcome outcome = OUTCOME_OK;
	for (int64_t task = 0; task < (int64_t)job->tasks.count && outcome == OUTCOME_OK; task++) {
		if (job_state_is_final(job->tasks.items[task].state))
			outcome =
			    fetch_task(&fetch, task, task_directory(a, record, directory, task));
	}
	if (outcome == OUTCOME_OK && !job_state_is_final(job->whole.state)) {
		diag_error(d, NOWHERE, "not-ended", "%s has not ended: it is %s",
		    record_id(a, record), job_state_name(job->whole.state));
		return OUTCOME_TRY_LATER;
	}
	return outcome;
}
