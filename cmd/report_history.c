#include "cmd/report_history.h"

#include <unistd.h>

#include "base/host_list.h"
#include "base/units.h"
#include "cmd/job_search.h"

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

/* Each task of an array counts as a job, with the mean of their times. */
static bool add_job(void *context, struct arena *a, const struct entry *entry)
{
	struct summary *summary = context;
	int64_t task_count = smaller_of(larger_of(entry->task_count, 1), JOB_MAX_TASKS);
	bool has_ended = entry->ended_epoch != NOT_KNOWN;
	const char *host = entry->hosts.count == 1 ? host_short_name(a, entry->hosts.items[0]) : "";
	struct usage usage = {
		.id = or_empty(entry->id),
		.name = or_empty(entry->name),
		.user = or_empty(entry->user),
		.group = "",
		.queue = or_empty(entry->queue),
		.vo = entry->vo,
		.host = entry->hosts.count > 1 ? "(several)" : host,
		.cores = larger_of(entry->cores, 1),
		.queued_epoch_s = larger_of(entry->submitted_epoch, 0),
		.start_epoch_s = larger_of(entry->started_epoch, 0),
		.end_epoch_s = entry->ended_epoch,
		.wall_s = (double)larger_of(entry->used_wall_seconds, 0) / (double)task_count,
		.cpu_s = (double)larger_of(entry->used_cpu_seconds, 0) / (double)task_count,
		.has_cpu = entry->used_cpu_seconds != NOT_KNOWN,
	};
	for (int64_t task = 0; has_ended && task < task_count; task++)
		summary->bad_lines += !summary_add(summary, &usage);
	return true;
}

enum outcome report_read_history(const struct invocation *call, struct summary *summary)
{
	struct selector selector = { .since_epoch_s = summary->since_epoch_s };
	if (geteuid() != 0)
		diag_warning(call->diags, NOWHERE, "other-account",
		    "only root can read the history; these are this account's jobs that are not "
		    "purged");
	return job_search(call, &selector, add_job, summary);
}
