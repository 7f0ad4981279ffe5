/* cancel, hold and release. */
#include <stdio.h>

#include "backends/control.h"
#include "cmd/job_list.h"

static enum outcome control(struct invocation *call, enum action action)
{
	struct job_list jobs = { 0 };
	enum outcome outcome = job_list_from_operands(call, &jobs);
	if (outcome != OUTCOME_OK)
		return outcome;
	FOR_EACH (job, &jobs) {
		bool is_in_queue =
		    job->whole.state != STATE_UNKNOWN && !job_state_is_final(job->whole.state);
		if (is_in_queue && option_is_given(call, "dry-run"))
			printf("would %s %s, which is %s\n", action_name(action),
			    record_id(call->arena, job->record), job_state_name(job->whole.state));
		else
			outcome = outcome_combine(outcome,
			    control_job(call->arena, call->site, job, action, call->diags));
	}
	return outcome;
}

static enum outcome cancel(struct invocation *call)
{
	return control(call, ACTION_CANCEL);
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

const struct command cancel_command = { .operands = "ID...", .options = options, .run = cancel };
const struct command hold_command = { .operands = "ID...", .options = options, .run = hold };
const struct command release_command = { .operands = "ID...", .options = options, .run = release };
