#include "jobs/wait.h"

#include "base/files.h"
#include "base/units.h"
#include "jobs/settle.h"
#include "store/result.h"

enum { RESULT_POLL_MS = 50, FIRST_QUERY_PAUSE_MS = 200, MAX_SILENT_S = 900 };

/* Looks in memory that is given back, since a wait may last for days. */
static bool are_over(const struct site *site, const struct job_list *jobs, const char **failure,
    struct arena *lasting)
{
	struct arena *a = arena_new();
	struct job_status *copies = arena_alloc(a, jobs->count * sizeof *copies);
	for (size_t i = 0; i < jobs->count; i++) {
		const struct record *record = jobs->items[i].record;
		copies[i].record = record_reload(a, record);
		if (!copies[i].record || !copies[i].record->native_id)
			copies[i].record = arena_copy(a, record, sizeof *record);
	}
	jobs_settle(a, site, copies, jobs->count);

	bool is_over = true;
	const char *earlier_failure = *failure;
	*failure = NULL;
	for (size_t i = 0; i < jobs->count; i++) {
		is_over &= job_state_is_final(copies[i].whole.state) || copies[i].whole.is_stuck;
		jobs->items[i].record->missing_epoch_s = copies[i].record->missing_epoch_s;
		if (copies[i].has_failed_query)
			*failure = earlier_failure ? earlier_failure
			                           : arena_strdup(lasting, copies[i].whole.reason);
	}
	arena_free(a);
	return is_over;
}

/* Watching for the last result costs the scheduler nothing, so it can be done often. */
static void pause_until_result(const char *last_result, int64_t pause_ms)
{
	bool had_result = file_exists(last_result);
	for (int64_t end_ms = monotonic_ms() + pause_ms;
	     monotonic_ms() < end_ms && file_exists(last_result) == had_result;)
		sleep_ms(RESULT_POLL_MS);
}

void jobs_wait(struct arena *a, const struct site *site, struct job_list *jobs, struct diags *d)
{
	const struct record *last = jobs->items[jobs->count - 1].record;
	const char *last_result = task_file(a, last, record_task_total(last) - 1, "result");
	const char *failure = NULL;
	int64_t answered_ms = monotonic_ms();
	int64_t pause_ms = FIRST_QUERY_PAUSE_MS;

	for (bool has_told = false; !are_over(site, jobs, &failure, a); has_told = failure) {
		if (!failure)
			answered_ms = monotonic_ms();
		else if (monotonic_ms() - answered_ms > MAX_SILENT_S * INT64_C(1000))
			break;
		else if (!has_told)
			diag_note(d, NOWHERE, "scheduler-unavailable", "still waiting, although %s",
			    failure);
		diags_print(d, stderr);
		pause_until_result(last_result, pause_ms);
		pause_ms =
		    smaller_of(pause_ms + pause_ms / 4, site->site_poll_seconds.number * 1000);
	}
	FOR_EACH (job, jobs) {
		struct record *stored = record_reload(a, job->record);
		if (stored && stored->native_id)
			job->record = stored;
	}
	jobs_settle(a, site, jobs->items, jobs->count);
}
