#include "cmd/job_list.h"

#include <stdlib.h>
#include <string.h>

#include "jobs/settle.h"
#include "jobs/wait.h"

void job_list_find_statuses(const struct invocation *call, struct job_status *jobs, size_t count)
{
	if (option_is_given(call, "dry-run"))
		jobs_observe(call->arena, call->site, jobs, count);
	else
		jobs_settle(call->arena, call->site, jobs, count);
}

/* People read these two commands' reasons, and are worth one more question to the scheduler. */
static struct job_status status_to_find(const struct invocation *call, struct record *record)
{
	const char *name = call->entry->name;
	return (struct job_status){ record,
		.wants_node_states =
		    string_equals(name, "status") || string_equals(name, "cancel") };
}

enum outcome job_list_from_operands(const struct invocation *call, struct job_list *jobs)
{
	if (!call->operands.count)
		return usage_error(call, "%s needs a job id", call->entry->name);
	const struct store *store = store_of_caller(call->arena, call->site);
	if (!store_check(call->arena, store, call->diags))
		return OUTCOME_TRY_LATER;
	FOR_EACH (id, &call->operands) {
		struct record *record;
		enum outcome outcome = record_for_id(call->arena, store, *id, &record, call->diags);
		if (outcome != OUTCOME_OK)
			return outcome;
		if (!backend_named(record->backend) || !backend_named(record->backend)->query)
			return usage_error(call,
			    "%s is not a job id: there is no back end %s that runs jobs", *id,
			    record->backend);
		VECTOR_PUSH(call->arena, jobs, status_to_find(call, record));
	}
	job_list_find_statuses(call, jobs->items, jobs->count);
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
	const struct store *store = store_of_caller(call->arena, call->site);
	if (!store_check(call->arena, store, call->diags))
		return OUTCOME_TRY_LATER;
	struct strings keys = record_keys(call->arena, store);
	FOR_EACH (key, &keys) {
		struct record *record = record_open(call->arena, store, *key);
		if (record)
			VECTOR_PUSH(call->arena, jobs, status_to_find(call, record));
	}
	if (jobs->count)
		qsort(jobs->items, jobs->count, sizeof *jobs->items, compare_ages);
	job_list_find_statuses(call, jobs->items, jobs->count);
	return OUTCOME_OK;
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
		if (job->whole.is_stuck && !is_lost)
			diag_hint(call->diags,
			    "it is still queued: mend the cause and release it, or cancel it");
		outcome = outcome_combine(outcome, is_lost ? OUTCOME_UNKNOWN : OUTCOME_JOB_FAILED);
	}
	return outcome;
}

enum outcome job_list_await(const struct invocation *call, struct job_list *jobs)
{
	jobs_wait(call->arena, call->site, jobs, call->diags);
	return report_ends(call, jobs);
}
