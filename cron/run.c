#include "cron/run.h"

#include <errno.h>
#include <string.h>

#include "base/files.h"
#include "base/units.h"
#include "store/store.h"

const char *cron_run_path(const struct cron_run *run, const char *name)
{
	return arena_printf(
	    run->arena, "%s/cron/%s", store_of_caller(run->arena, run->site)->state_dir, name);
}

enum outcome cron_run_lock(struct cron_run *run, const char *tool)
{
	struct arena *a = run->arena;
	if (run->is_dry_run)
		return OUTCOME_OK;
	if (!store_prepare(a, store_of_caller(a, run->site), run->diags))
		return OUTCOME_CANNOT_WRITE;

	const char *path = cron_run_path(run, arena_printf(a, "%s.lock", tool));
	if (directory_make(a, path_directory(a, path), 0700))
		run->lock_fd = file_lock(path, 0);
	if (run->lock_fd >= 0)
		return OUTCOME_OK;
	if (errno != EWOULDBLOCK) {
		diag_error(
		    run->diags, NOWHERE, "store", "cannot lock %s: %s", path, strerror(errno));
		return OUTCOME_CANNOT_WRITE;
	}
	/* Not worth a mail from cron: the other run does the work, and has a deadline. */
	if (!run->is_quiet)
		diag_error(
		    run->diags, NOWHERE, "already-running", "another run has the lock %s", path);
	return OUTCOME_TRY_LATER;
}

bool cron_run_is_overdue(const struct cron_run *run)
{
	if (monotonic_ms() < run->deadline_ms)
		return false;
	diag_error(run->diags, NOWHERE, "overdue", "the run is stopped at its deadline: %s",
	    setting_cite(run->arena, "cron.deadline_seconds", &run->site->cron_deadline_seconds));
	return true;
}

struct child_result cron_run_child(const struct cron_run *run, struct arena *a, struct child child)
{
	int64_t left_s = divide_up(larger_of(run->deadline_ms - monotonic_ms(), 1), 1000);
	child.timeout_s = smaller_of(child.timeout_s, left_s);
	return child_run(a, &child);
}

enum outcome cron_run_query_failed(const struct cron_run *run, const struct child_result *result)
{
	diag_error(run->diags, NOWHERE, "scheduler-unavailable", "%s", result->words);
	if (result->end == CHILD_NOT_STARTED)
		diag_hint(run->diags, "set bin_dir in the site file's section for this scheduler");
	if (result->end == CHILD_TIMED_OUT && !cron_run_is_overdue(run))
		diag_hint(run->diags, "a busy scheduler may need a higher site.timeout_seconds");
	return OUTCOME_TRY_LATER;
}

enum outcome cron_run_list_jobs(
    const struct cron_run *run, job_lister *list_jobs, struct listing listing)
{
	struct child_result reply;
	listing.site = run->site;
	listing.deadline_ms = run->deadline_ms;
	return list_jobs(run->arena, &listing, &reply) ? OUTCOME_OK
	                                               : cron_run_query_failed(run, &reply);
}
