/* What the periodic tools share: one run at a time, and a deadline for the run. */
#pragma once

#include "backends/common/listing.h"
#include "base/child.h"
#include "base/outcome.h"
#include "site/site.h"

struct cron_run {
	struct arena *arena;
	struct diags *diags;
	const struct site *site;
	bool is_dry_run;
	bool is_quiet;
	int64_t deadline_ms; /* on the monotonic clock */
	int lock_fd;         /* -1 until cron_run_lock; it is held until the process ends */
};

/* A file of this account's periodic tools. */
const char *cron_run_path(const struct cron_run *run, const char *name);

/* OUTCOME_TRY_LATER while another run has the lock. A dry run takes none. */
enum outcome cron_run_lock(struct cron_run *run, const char *tool);

/* Reports it, if so. */
bool cron_run_is_overdue(const struct cron_run *run);

/* child_run, but the child ends at the run's deadline if that comes before its own. */
struct child_result cron_run_child(const struct cron_run *run, struct arena *a, struct child child);

/* Reports a scheduler's command that failed or printed nonsense; returns OUTCOME_TRY_LATER. */
enum outcome cron_run_query_failed(const struct cron_run *run, const struct child_result *result);

/* Lists the site's jobs within the run's deadline, and reports a failure. */
enum outcome cron_run_list_jobs(
    const struct cron_run *run, job_lister *list_jobs, struct listing listing);
