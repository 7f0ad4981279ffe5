/* cancel, hold and release. */
#include <stdio.h>

#include "cmd/job_list.h"
#include "cmd/mesos/cancel_app.h"
#include "jobs/control.h"

static enum outcome control(struct invocation *call, enum action action)
{
	struct job_list jobs = { 0 };
	enum outcome outcome = job_list_from_operands(call, &jobs);
	if (outcome != OUTCOME_OK)
		return outcome;
	FOR_EACH (job, &jobs) {
		bool is_in_queue = !job_state_is_final(job->whole.state) &&
		    (job->whole.state != STATE_UNKNOWN ||
		        backend_has(
		            backend_named(job->record->backend), BACKEND_LOSES_SIGHT_OF_JOBS));
		if (is_in_queue && option_is_given(call, "dry-run"))
			printf("would %s %s, which is %s\n", action_name(action),
			    record_id(call->arena, job->record), job_state_name(job->whole.state));
		else if (action == ACTION_CANCEL && option_is_given(call, "force"))
			outcome = outcome_combine(outcome,
			    control_force_cancel(call->arena, call->site, job, call->diags));
		else
			outcome = outcome_combine(outcome,
			    control_job(call->arena, call->site, job, action, call->diags));
	}
	return outcome;
}

static enum outcome cancel(struct invocation *call)
{
	struct strings app_ids = { 0 };
	struct strings job_ids = { 0 };
	FOR_EACH (id, &call->operands)
		strings_add(call->arena, **id == '/' ? &app_ids : &job_ids, *id);
	call->operands = job_ids;
	enum outcome outcome =
	    job_ids.count || !app_ids.count ? control(call, ACTION_CANCEL) : OUTCOME_OK;
	for (size_t i = 0; i < app_ids.count && outcome != OUTCOME_USAGE; i++)
		outcome = outcome_combine(outcome, cancel_app(call, app_ids.items[i]));
	return outcome;
}

static enum outcome hold(struct invocation *call)
{
	return control(call, ACTION_HOLD);
}

static enum outcome release(struct invocation *call)
{
	return control(call, ACTION_RELEASE);
}

static const struct command_option options[] = { OPTION_DRY_RUN, { 0 } };

const struct command cancel_command = { .operands = "ID...",
	.details = "An ID that starts with / is a Marathon app's.",
	.options =
	    (const struct command_option[]){
	        { "force", NULL, "Remove a job even if its node does not answer.", 0 },
	        OPTION_DRY_RUN, { 0 } },
	.run = cancel };
const struct command hold_command = { .operands = "ID...", .options = options, .run = hold };
const struct command release_command = { .operands = "ID...", .options = options, .run = release };
