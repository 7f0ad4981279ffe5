#include "cmd/job_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/units.h"
#include "store/result.h"
#include "store/store.h"

enum { RESULT_POLL_MS = 50, FIRST_QUERY_PAUSE_MS = 200, MAX_SILENT_S = 900 };

enum outcome job_list_from_operands(const struct invocation *call, struct job_list *jobs)
{
	if (!call->operands.count)
		return usage_error(call, "%s needs a job id", call->entry->name);
	if (!store_check(call->arena, call->site, call->diags))
		return OUTCOME_TRY_LATER;
	FOR_EACH (id, &call->operands) {
		struct record *record = record_for_id(call->arena, call->site, *id, call->diags);
		if (!record)
			return string_equals(
			           call->diags->items[call->diags->count - 1].code, "bad-id")
			    ? OUTCOME_USAGE
			    : OUTCOME_NO_INPUT;
		if (!backend_named(record->backend))
			return usage_error(call, "%s is not a job id: there is no back end %s", *id,
			    record->backend);
		VECTOR_PUSH(call->arena, jobs, (struct job_status){ .record = record });
	}
	status_find(call->arena, call->site, jobs->items, jobs->count);
	return OUTCOME_OK;
}

static int compare_ages(const void *left_job, const void *right_job)
{
	const struct record *left = ((const struct job_status *)left_job)->record;
	const struct record *right = ((const struct job_status *)right_job)->record;
	if (left->submitted_epoch_s != right->submitted_epoch_s)
		return left->submitted_epoch_s < right->submitted_epoch_s ? -1 : 1;
	return strverscmp(
	    left->native_id ? left->native_id : "", right->native_id ? right->native_id : "");
}

enum outcome job_list_of_account(const struct invocation *call, struct job_list *jobs)
{
	if (!store_check(call->arena, call->site, call->diags))
		return OUTCOME_TRY_LATER;
	struct strings keys = record_keys(call->arena, call->site);
	FOR_EACH (key, &keys) {
		struct record *record = record_load(call->arena, call->site, *key, call->diags);
		if (record)
			VECTOR_PUSH(call->arena, jobs, (struct job_status){ .record = record });
	}
	if (jobs->count)
		qsort(jobs->items, jobs->count, sizeof *jobs->items, compare_ages);
	status_find(call->arena, call->site, jobs->items, jobs->count);
	return call->diags->error_count ? OUTCOME_NO_INPUT : OUTCOME_OK;
}

/* Looks in memory that is given back, since a wait may last for days. */
static bool are_over(const struct site *site, const struct job_list *jobs, const char **failure,
    struct arena *lasting)
{
	struct arena *a = arena_new();
	struct job_status *copies = arena_alloc(a, jobs->count * sizeof *copies);
	for (size_t i = 0; i < jobs->count; i++) {
		const struct record *record = jobs->items[i].record;
		copies[i].record = record_load(a, site, record->key, &(struct diags){ .arena = a });
		if (!copies[i].record || !copies[i].record->native_id)
			copies[i].record = arena_copy(a, record, sizeof *record);
	}
	status_find(a, site, copies, jobs->count);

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

const char *job_remark(const struct job_status *job)
{
	FOR_EACH (task, &job->tasks)
		if (task->reason)
			return task->reason;
	return NULL;
}

static enum outcome report_ends(const struct invocation *call, const struct job_list *jobs)
{
	enum outcome outcome = OUTCOME_OK;
	FOR_EACH (job, jobs) {
		const char *id = record_id(call->arena, job->record);
		if (job->whole.state == STATE_DONE) {
			if (job_remark(job))
				diag_note(call->diags, NOWHERE, "missing-output", "%s: %s", id,
				    job_remark(job));
			continue;
		}
		bool is_lost = job->whole.state == STATE_UNKNOWN;
		diag_error(call->diags, NOWHERE, is_lost ? "outcome-unknown" : "job-failed",
		    "%s %s%s: %s", id, job->whole.state == STATE_FAILED ? "" : "is ",
		    job_state_name(job->whole.state),
		    job->whole.reason ? job->whole.reason : "no reason is known");
		if (job->whole.is_stuck)
			diag_hint(call->diags,
			    "it is still queued: mend the cause and release it, or cancel it");
		outcome = outcome_combine(outcome, is_lost ? OUTCOME_UNKNOWN : OUTCOME_JOB_FAILED);
	}
	return outcome;
}

enum outcome job_list_await(const struct invocation *call, struct job_list *jobs)
{
	const struct record *last = jobs->items[jobs->count - 1].record;
	const char *last_result =
	    task_file(call->arena, last, record_task_total(last) - 1, "result");
	const char *failure = NULL;
	int64_t answered_ms = monotonic_ms();
	int64_t pause_ms = FIRST_QUERY_PAUSE_MS;

	for (bool has_told = false; !are_over(call->site, jobs, &failure, call->arena);
	     has_told = failure) {
		if (!failure)
			answered_ms = monotonic_ms();
		else if (monotonic_ms() - answered_ms > MAX_SILENT_S * INT64_C(1000))
			break;
		else if (!has_told)
			diag_note(call->diags, NOWHERE, "scheduler-unavailable",
			    "still waiting, although %s", failure);
		diags_print(call->diags, stderr);
		pause_until_result(last_result, pause_ms);
		pause_ms = smaller_of(
		    pause_ms + pause_ms / 4, call->site->site_poll_seconds.number * 1000);
	}
	FOR_EACH (job, jobs) {
		struct record *stored =
		    record_load(call->arena, call->site, job->record->key, call->diags);
		if (stored && stored->native_id)
			job->record = stored;
	}
	status_find(call->arena, call->site, jobs->items, jobs->count);
	return report_ends(call, jobs);
}
