#include "jobs/control.h"

#include <time.h>

#include "jobs/settle.h"

const char *action_name(enum action action)
{
	static const char *const names[] = { "cancel", "hold", "release" };
	return names[action];
}

static void copy_cancellation(struct record *stored, const struct record *wanted)
{
	stored->cancelled_epoch_s = wanted->cancelled_epoch_s;
}

/* The scheduler has answered and no longer lists the job, but its accounting is behind. */
static bool has_just_left(const struct job_status *job)
{
	return job->whole.state == STATE_UNKNOWN && !job->has_failed_query &&
	    job->record->missing_epoch_s;
}

/* Of two copies of a job, the scheduler may have only one left. */
static enum outcome tell_scheduler(struct arena *a, const struct site *site,
    const struct job_status *job, enum action action, struct diags *d)
{
	const struct backend *backend = backend_named(job->record->backend);
	if (!job->second_copy)
		return backend->control(a, site, job->record, action, d);
	backend->control(a, site, job->record, action, &(struct diags){ .arena = a });
	return backend->control(a, site, job->second_copy, action, d);
}

static enum outcome cancel(
    struct arena *a, const struct site *site, const struct job_status *job, struct diags *d)
{
	struct record *record = job->record;
	/* Recorded first, so that nobody who sees the job die takes it for a failure. */
	int64_t earlier_epoch_s = record->cancelled_epoch_s;
	record->cancelled_epoch_s = time(NULL);
	record_update(a, record, copy_cancellation);

	struct diags problems = diags_scratch(d);
	enum outcome outcome = tell_scheduler(a, site, job, ACTION_CANCEL, &problems);
	if (outcome != OUTCOME_OK && outcome != OUTCOME_UNKNOWN) {
		record->cancelled_epoch_s = earlier_epoch_s;
		record_update(a, record, copy_cancellation);
	}
	if (outcome == OUTCOME_REFUSED) {
		struct job_status now = { .record = record };
		jobs_settle(a, site, &now, 1);
		if (job_state_is_final(now.whole.state) || has_just_left(&now))
			return OUTCOME_OK; /* it ended just before */
	}
	diags_append(d, &problems);
	return outcome;
}

enum outcome control_job(struct arena *a, const struct site *site, const struct job_status *job,
    enum action action, struct diags *d)
{
	struct record *record = job->record;
	const char *id = record_id(a, record);
	enum job_state state = job->whole.state;
	if (job_state_is_final(state) && action == ACTION_CANCEL) {
		diag_note(d, NOWHERE, "already-ended", "%s has already ended: it is %s", id,
		    job_state_name(state));
		return OUTCOME_OK;
	}
	/* A job on an agent that is out of reach must not go on when the agent returns. */
	if (action == ACTION_CANCEL && record->key && record->native_id && !job->has_failed_query &&
	    backend_has(backend_named(record->backend), BACKEND_LOSES_SIGHT_OF_JOBS))
		return cancel(a, site, job, d);
	if (action == ACTION_CANCEL && has_just_left(job)) {
		diag_note(d, NOWHERE, "already-ended", "%s has already left the queue", id);
		return OUTCOME_OK;
	}
	if (job_state_is_final(state) || state == STATE_UNKNOWN) {
		diag_error(d, NOWHERE,
		    job->has_failed_query ? "scheduler-unavailable" : "not-in-queue",
		    "cannot %s %s: %s", action_name(action), id,
		    state == STATE_UNKNOWN ? job->whole.reason : "it has ended");
		return job->has_failed_query ? OUTCOME_TRY_LATER : OUTCOME_REFUSED;
	}
	if (action == ACTION_CANCEL)
		return cancel(a, site, job, d);
	if (action == ACTION_HOLD && state == STATE_RUNNING)
		diag_note(d, NOWHERE, "already-running",
		    "%s has started; a hold stops only what is still waiting", id);
	return tell_scheduler(a, site, job, action, d);
}
