#include "cron/report/running.h"

#include <time.h>

#include "backends/backend.h"
#include "base/units.h"

static void take_job(void *context, const struct listed_job *job)
{
	struct summary *summary = context;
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
	summary->bad_lines += !usage.start_epoch_s || !summary_add(summary, &usage);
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
