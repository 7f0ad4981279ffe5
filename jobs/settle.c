#include "jobs/settle.h"

#include <sys/stat.h>

#include "base/files.h"
#include "jobs/events.h"
#include "store/salvage.h"
#include "store/tidy.h"

/* An end that is stored stays, unless it was judged without the result. */
static void copy_progress(struct record *stored, const struct record *wanted)
{
	stored->missing_epoch_s = wanted->missing_epoch_s;
	if (!stored->queue)
		stored->queue = wanted->queue;
	if (wanted->hosts.count > stored->hosts.count)
		stored->hosts = wanted->hosts;
	if (!stored->ended.count || wanted->ended.count)
		stored->run = wanted->run;
	if (!stored->ended.count) {
		stored->ended_epoch_s = wanted->ended_epoch_s;
		stored->ended = wanted->ended;
	}
	for (size_t task = 0; task < wanted->ended.count && task < stored->ended.count; task++)
		if (wanted->ended.items[task].has_result && !stored->ended.items[task].has_result)
			stored->ended.items[task] = wanted->ended.items[task];
}

static void settle_task(struct arena *a, const struct job_status *job, int64_t task)
{
	const struct record *record = job->record;
	const char *result_path = task_file(a, record, task, "result");
	if (record->fetched_results[task] &&
	    directory_make(a, path_directory(a, result_path), S_IRWXU))
		file_replace(a, result_path, record->fetched_results[task]);
	/* The queue shows a requeue only for a while, and an array's other tasks may take longer.
	 */
	if (job->evidence && job->evidence->tasks[task].was_requeued)
		file_replace(a, task_file(a, record, task, "requeued"), "");
	if (job_state_is_final(job->tasks.items[task].state) && !job->may_still_run)
		salvage_task(a, record, task, NULL);
}

/* A job that was requeued against the site's will would wait, only to refuse to run. */
static bool lingers(const struct job_status *job)
{
	const struct evidence *e = job->evidence;
	for (int64_t task = 0; task < record_task_total(job->record); task++)
		if (e->tasks[task].was_requeued && task_is_in_queue(&e->tasks[task]) &&
		    !e->second_copy)
			return true;
	return backend_has(e->backend, BACKEND_KEEPS_ENDED_JOBS);
}

static void settle(struct arena *a, const struct site *site, const struct job_status *job)
{
	struct record *record = job->record;
	const struct evidence *e = job->evidence;
	for (int64_t task = 0; task < record_task_total(record); task++)
		if (!e || e->tasks[task].has_started)
			settle_task(a, job, task);
	/* A node may still hold an order to start it, from before the scheduler lost it. */
	if (job->may_still_run && record->is_shared)
		file_replace(a, path_join(a, record->job_dir, "lost"), "");
	if (record->ended.count) {
		file_remove_tree(path_join(a, record->job_dir, "proxy"));
		file_remove_tree(path_join(a, record->job_dir, "token"));
	}
	bool is_stored = job->has_news && record_update(a, record, copy_progress);
	if (is_stored && (record->has_just_ended || !e))
		event_log_end(a, site, job);
	/* Only now may the scheduler forget the job. If it cannot be told, the sweep will. */
	if (is_stored && record->ended.count && e && lingers(job))
		e->backend->control(a, site, record, ACTION_CANCEL, &(struct diags){ .arena = a });
	/* Mesos and Marathon look in the spool for what they still list. */
	if (is_stored && record->has_just_ended && record->is_shared && e &&
	    backend_has(e->backend, BACKEND_NUMBERS_JOBS | BACKEND_RUNS_ON_THIS_HOST))
		tidy_job(a, record);
}

void jobs_settle(struct arena *a, const struct site *site, struct job_status *jobs, size_t count)
{
	jobs_observe(a, site, jobs, count);
	for (size_t i = 0; i < count; i++)
		if (jobs[i].record->key && (jobs[i].evidence || jobs[i].has_news))
			settle(a, site, &jobs[i]);
}
