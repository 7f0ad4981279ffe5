#include "jobs/settle.h"

#include <sys/stat.h>

#include "base/files.h"
#include "store/result.h"
#include "store/salvage.h"

static void copy_progress(struct record *stored, const struct record *wanted)
{
	stored->missing_epoch_s = wanted->missing_epoch_s;
	if (!stored->ended.count) {
		stored->ended_epoch_s = wanted->ended_epoch_s;
		stored->ended = wanted->ended;
	}
}

static void settle_task(struct arena *a, const struct job_status *job, int64_t task)
{
	const struct record *record = job->record;
	const char *result_path = task_file(a, record, task, "result");
	if (record->fetched_results[task] &&
	    directory_make(a, path_directory(a, result_path), S_IRWXU))
		file_replace(a, result_path, record->fetched_results[task]);
	if (job_state_is_final(job->tasks.items[task].state))
		salvage_task(a, record, task, NULL);
}

static void settle(struct arena *a, const struct site *site, const struct job_status *job)
{
	const struct record *record = job->record;
	const struct backend *backend = backend_named(record->backend);
	for (int64_t task = 0; task < record_task_total(record); task++)
		if (job->has_started[task])
			settle_task(a, job, task);
	if (record->ended.count)
		file_remove_tree(path_join(a, record->job_dir, "proxy"));
	bool is_stored = job->has_news && record_update(a, record, copy_progress);
	/* Only now may the scheduler forget the job. If it cannot be told, the sweep will. */
	if (is_stored && record->ended.count && backend_has(backend, BACKEND_KEEPS_ENDED_JOBS))
		backend->control(a, site, record, ACTION_CANCEL, &(struct diags){ .arena = a });
}

void jobs_settle(struct arena *a, const struct site *site, struct job_status *jobs, size_t count)
{
	jobs_observe(a, site, jobs, count);
	for (size_t i = 0; i < count; i++)
		if (jobs[i].has_started)
			settle(a, site, &jobs[i]);
}
