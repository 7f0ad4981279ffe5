#include "jobs/outputs.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "backends/common/commands.h"
#include "base/files.h"
#include "base/name_set.h"
#include "base/uri.h"
#include "jobs/download.h"
#include "store/result.h"
#include "store/salvage.h"

static const char *remote_file(
    struct arena *a, const struct record *record, int64_t task, const char *name)
{
	return arena_printf(a, "%s.%" PRId64 ".%s", record->remote_prefix, task, name);
}

const char *outputs_fetch_result(
    struct arena *a, const struct site *site, const struct record *record, int64_t task)
{
	struct download download = download_file(a, site, remote_file(a, record, task, "result"),
	    NULL, site->site_timeout_seconds.number);
	record->fetched_results[task] = download.problem ? NULL : download.contents;
	/* A key that was purged and used again may find the earlier job's result. */
	const char *writer = result_read(a, record, task).native_id;
	if (!writer ||
	    !string_equals(text_before(a, writer, "@"), text_before(a, record->native_id, "@")))
		record->fetched_results[task] = NULL;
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
		const char *target = directory;
		struct strings levels = strings_split(a, *name, ",");
		FOR_EACH (level, &levels)
			target = path_join(a, target, uri_file_name(a, *level));
		if (!f->is_dry_run && !directory_make(a, path_directory(a, target), ACCESSPERMS))
			return report_unwritable(f, path_directory(a, target));
		const char *url = remote_file(
		    a, f->record, task, arena_printf(a, "out.%s", uri_encode(a, *name, "%,")));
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

static bool matches_an_output(struct arena *a, const struct record *record, const char *name)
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
	return false;
}

/* The job's output directory may be one that its owner chose, with other files in it. */
static struct strings output_names(const struct fetch *f, int64_t task, const char *kept_dir)
{
	struct arena *a = f->arena;
	const struct record *record = f->record;
	struct strings names = { 0 };
	struct strings present = { 0 };
	task_list_kept(a, record, task, &names);
	directory_list(a, task_file(a, record, task, SALVAGE_UNDELIVERED), &names);
	bool is_own_dir = string_starts_with(record->output_dir, path_join(a, record->job_dir, ""));
	/* The register of a task that kept its files on the node is out of reach. */
	if (is_own_dir || !record->is_shared)
		directory_list(a, kept_dir, &present);
	FOR_EACH (name, &present)
		if (is_own_dir || matches_an_output(a, record, *name))
			strings_add(a, &names, *name);
	return names;
}

static enum outcome copy_output(
    const struct fetch *f, int64_t task, const char *name, const char *directory)
{
	struct arena *a = f->arena;
	const char *target = path_join(a, directory, name);
	const char *source = path_join(a, task_file(a, f->record, task, SALVAGE_UNDELIVERED), name);
	if (!file_exists(source))
		source =
		    path_join(a, task_output_dir(a, f->record, f->record->output_dir, task), name);
	if (!file_exists(source)) {
		diag_error(f->diags, NOWHERE, "unreadable", "the job saved %s, but it is not there",
		    source);
		return OUTCOME_NO_INPUT;
	}
	if (!f->is_dry_run && !file_is_same(source, target) &&
	    !(directory_make(a, directory, ACCESSPERMS) && file_copy_tree(a, source, target)))
		return report_unwritable(f, target);
	strings_add(a, f->fetched, target);
	return OUTCOME_OK;
}

static enum outcome copy_kept(const struct fetch *f, int64_t task, const char *directory)
{
	struct arena *a = f->arena;
	enum outcome outcome = OUTCOME_OK;
	struct strings unsalvaged = { 0 };
	if (!salvage_task(a, f->record, task, f->is_dry_run ? &unsalvaged : NULL)) {
		diag_error(f->diags, NOWHERE, "unwritable", "cannot move all outputs from %s: %s",
		    task_file(a, f->record, task, "work"), strerror(errno));
		outcome = OUTCOME_CANNOT_WRITE;
	}
	struct name_set seen = { .arena = a };
	FOR_EACH (name, &unsalvaged)
		if (!name_set_put(&seen, *name, (void *)*name))
			strings_add(a, f->fetched, path_join(a, directory, *name));
	struct strings names =
	    output_names(f, task, task_output_dir(a, f->record, f->record->output_dir, task));
	FOR_EACH (name, &names)
		if (!name_set_put(&seen, *name, (void *)*name))
			outcome = outcome_combine(outcome, copy_output(f, task, *name, directory));
	return outcome;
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
	if (record->damage && !record_report_damage(record, d))
		return OUTCOME_NO_INPUT;
	if (!record->key) {
		diag_error(d, NOWHERE, "no-record", "this account has no record of %s",
		    record_id(a, record));
		diag_hint(
		    d, "it was purged, or submitted by another account, program or site.state_dir");
		return OUTCOME_REFUSED;
	}
	const char *failure = spool_list_started(a, record, &(struct strings){ 0 });
	if (failure) {
		diag_error(d, NOWHERE, "store", "%s", failure);
		return OUTCOME_TRY_LATER;
	}
	enum outcome outcome = OUTCOME_OK;
	/* One task's lost file does not keep back the others'. */
	for (int64_t task = 0; task < (int64_t)job->tasks.count &&
	     (outcome == OUTCOME_OK || outcome == OUTCOME_NO_INPUT);
	     task++) {
		if (job_state_is_final(job->tasks.items[task].state))
			outcome = outcome_combine(outcome,
			    fetch_task(&fetch, task, task_output_dir(a, record, directory, task)));
	}
	if (outcome == OUTCOME_OK && !job_state_is_final(job->whole.state)) {
		diag_error(d, NOWHERE, "not-ended", "%s has not ended: it is %s",
		    record_id(a, record), job_state_name(job->whole.state));
		return OUTCOME_TRY_LATER;
	}
	return outcome;
}
