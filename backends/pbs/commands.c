#include "backends/pbs/commands.h"

#include <string.h>

static const struct failure_signs signs = {
	.not_reached = CHILD_ARGV("cannot connect to server", "Cannot connect to", "trqauthd",
	    "Queue is not enabled", "Maximum number of jobs", "would exceed",
	    "Server shutting down"),
	.cut_off = CHILD_ARGV("End of File", "Premature end of message", "Protocol failure",
	    "Batch protocol error", "Time out"),
};

bool pbs_is_openpbs(const struct site *site)
{
	return setting_is(&site->pbs_dialect, "openpbs");
}

struct child pbs_command(struct arena *a, const struct site *site, const char *const *argv)
{
	(void)a;
	return (struct child){
		.argv = argv,
		.bin_dir = site->pbs_bin_dir.text,
		.timeout_s = site->site_timeout_seconds.number,
		.hidden_prefix = "PBS_DPREFIX=", /* it would make qsub ignore our directives */
	};
}

const char *pbs_job_argument(struct arena *a, const struct record *record)
{
	return arena_printf(
	    a, "%s%s", leading_number(a, record->native_id), record->task_count > 1 ? "[]" : "");
}

enum outcome pbs_submit(struct arena *a, const struct submit_call *submit_call, struct diags *d)
{
	const struct site *site = submit_call->prepared->plan->site;
	/* Without -f, OpenPBS leaves a helper that keeps the lock and repeats old error texts. */
	struct child qsub =
	    pbs_command(a, site, CHILD_ARGV("qsub", pbs_is_openpbs(site) ? "-f" : NULL));
	return submit_with(a, qsub, &signs, submit_call, d);
}

enum outcome pbs_control(struct arena *a, const struct site *site, const struct record *record,
    enum action action, struct diags *d)
{
	static const char *const programs[] = { "qdel", "qhold", "qrls" };
	struct child command =
	    pbs_command(a, site, CHILD_ARGV(programs[action], pbs_job_argument(a, record)));
	struct child_result result = child_run(a, &command);
	/* Only Torque 6 objects to releasing a job that is not held. */
	if (action == ACTION_RELEASE &&
	    child_said(&result, "can't be set from the job's current state"))
		return OUTCOME_OK;
	return outcome_of_control(&result, &signs, d);
}
