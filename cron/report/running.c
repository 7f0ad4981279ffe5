#include "cron/report/running.h"

#include <time.h>

#include "backends/backend.h"
#include "base/units.h"

static struct usage usage_so_far(const struct listed_job *job)
{
	struct usage usage = {
		.id = job->id,
		.task = *job->task ? job->task : NULL,
		.name = job->name,
		.user = job->owner,
		.group = job->group,
		.queue = job->queue,
		.cores = job->cores,
		.queued_epoch_s = job->queued_epoch_s,
		.start_epoch_s = job->started_epoch_s,
		.end_epoch_s = time(NULL),
		.wall_s = job->used_wall_s,
		.cpu_s = job->used_cpu_s,
		.has_cpu = job->has_used_cpu,
	};
	if (usage.wall_s == 0)
		usage.wall_s = (double)larger_of(usage.end_epoch_s - usage.start_epoch_s, 0);
	return usage;
}

static void take_job(void *context, const struct listed_job *job)
{
	struct summary *summary = context;
	struct usage usage = usage_so_far(job);
	summary->bad_lines += !usage.start_epoch_s || !summary_add(summary, &usage);
}

static void take_into_timeline(void *context, const struct listed_job *job)
{
	struct summary *summary = context;
	struct usage usage = usage_so_far(job);
	if (!usage.start_epoch_s || !usage_is_plausible(&usage))
		return;
	/* A node's report lags, which would leave a notch at the right edge. */
	double wall_s = (double)(usage.end_epoch_s - usage.start_epoch_s);
	usage.cpu_s *= usage.wall_s > 0 ? wall_s / usage.wall_s : 0;
	usage.wall_s = wall_s;
	timeline_add(&summary->timeline, &usage, summary->since_epoch_s);
}

/* Each scheduler has its own words for waiting, and none uses another's for anything else. */
static void take_waiting(void *context, const struct listed_job *job)
{
	struct summary *summary = context;
	if (!string_is_one_of(job->state, "Q H W PENDING") && !strchr(job->state, 'q'))
		return;
	summary->waiting_jobs++;
	summary->waiting_cores += larger_of(job->cores, 1);
}

/* These only add to a page, which is worth having without them. */
static bool list_quietly(const struct cron_run *run, struct listing listing)
{
	const struct backend *backend = backend_named(run->site->site_backend.text);
	struct cron_run quiet = *run;
	quiet.diags = &(struct diags){ .arena = run->arena };
	return backend->list_jobs &&
	    cron_run_list_jobs(&quiet, backend->list_jobs, listing) == OUTCOME_OK;
}

void running_jobs_fill_timeline(const struct cron_run *run, struct summary *summary)
{
	summary->has_running_in_timeline = list_quietly(run,
	    (struct listing){
	        .kind = LIST_RUNNING, .take = take_into_timeline, .context = summary });
}

void waiting_jobs_count(const struct cron_run *run, struct summary *summary)
{
	summary->knows_waiting = list_quietly(run,
	    (struct listing){ .kind = LIST_WAITING, .take = take_waiting, .context = summary });
}

enum outcome running_jobs_read(const struct cron_run *run, struct summary *summary)
{
	const struct backend *backend = backend_named(run->site->site_backend.text);
	summary->is_of_running_jobs = true;
	if (backend->list_jobs)
		return cron_run_list_jobs(run, backend->list_jobs,
		    (struct listing){ .kind = LIST_RUNNING, .take = take_job, .context = summary });
	struct strings able = { 0 };
	for (const struct backend *const *other = backends; *other; other++)
		if ((*other)->list_jobs)
			strings_add(run->arena, &able, (*other)->name);
	const char *last = able.count ? able.items[--able.count] : "";
	diag_error(run->diags, NOWHERE, "usage", "--running works with %s and %s, not with %s",
	    strings_join(run->arena, &able, ", "), last, backend->name);
	return OUTCOME_USAGE;
}
