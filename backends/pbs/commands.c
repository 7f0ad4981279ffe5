#include "backends/pbs/commands.h"

#include <string.h>

#include "backends/pbs/queue.h"
#include "base/units.h"

enum { ARRAY_POLL_MS = 200, ARRAY_STILL_MS = 3000 };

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
		.hidden_prefixes = { "PBS_DPREFIX=" }, /* it would make qsub ignore our directives
		                                        */
	};
}

const char *pbs_job_argument(struct arena *a, const struct record *record)
{
	return arena_printf(a, "%s%s%s%s", leading_number(a, record->native_id),
	    record->task_count > 1 ? "[]" : "", record->place ? "." : "",
	    record->place ? record->place : "");
}

enum outcome pbs_submit(struct arena *a, const struct submit_call *submit_call, struct diags *d)
{
	const struct site *site = submit_call->prepared->plan->site;
	/* Without -f, OpenPBS leaves a helper that keeps the lock and repeats old error texts. */
	struct child qsub =
	    pbs_command(a, site, CHILD_ARGV("qsub", pbs_is_openpbs(site) ? "-f" : NULL));
	qsub.settings = CHILD_ARGV(SUBMITTER_SETTING);
	return submit_with(a, qsub, &signs, submit_call, d);
}

static struct child_result run_action(
    struct arena *a, const struct site *site, const struct records *records, enum action action)
{
	static const char *const programs[] = { "qdel", "qhold", "qrls" };
	struct strings argv = { 0 };
	strings_add(a, &argv, programs[action]);
	FOR_EACH (record, records)
		strings_add(a, &argv, pbs_job_argument(a, *record));
	strings_add(a, &argv, NULL);
	struct child command = pbs_command(a, site, argv.items);
	struct child_result result = child_run(a, &command);
	/* Only Torque 6 objects to releasing a job that is not held. */
	if (action == ACTION_RELEASE && records->count == 1 &&
	    child_said(&result, "can't be set from the job's current state"))
		result.exit_code = 0;
	return result;
}

/* Torque creates an array's tasks by and by. Commands pass over those to come, and succeed. */
static enum outcome control_torque_array(struct arena *a, const struct site *site,
    const struct record *record, enum action action, struct diags *d)
{
	int64_t deadline_ms = monotonic_ms() + site->site_timeout_seconds.number * 1000;
	int64_t grown_ms = monotonic_ms();
	for (int64_t most_created = 0, round = 0; monotonic_ms() < deadline_ms; round++) {
		int64_t created = pbs_count_created_tasks(a, site, record);
		if (created > most_created)
			grown_ms = monotonic_ms();
		most_created = larger_of(most_created, created);
		struct child_result result =
		    run_action(a, site, &(struct records){ &record, 1, 1 }, action);
		if (round && child_said(&result, "Unknown Job Id"))
			return OUTCOME_OK;
		/* The last tasks may have come and gone. */
		bool is_still = most_created && monotonic_ms() - grown_ms > ARRAY_STILL_MS;
		if (result.exit_code != 0 || created == record->task_count || is_still)
			return outcome_of_control(&result, &signs, d);
		sleep_ms(ARRAY_POLL_MS);
	}
	diag_error(d, NOWHERE, "outcome-unknown",
	    "Torque has not yet created all tasks of the array; repeat the command");
	return OUTCOME_UNKNOWN;
}

enum outcome pbs_control_many(struct arena *a, const struct site *site,
    const struct records *records, enum action action, struct diags *d)
{
	struct child_result result = run_action(a, site, records, action);
	return outcome_of_control(&result, &signs, d);
}

enum outcome pbs_control(struct arena *a, const struct site *site, const struct record *record,
    enum action action, struct diags *d)
{
	if (record->task_count > 1 && !pbs_is_openpbs(site))
		return control_torque_array(a, site, record, action, d);
	return pbs_control_many(a, site, &(struct records){ &record, 1, 1 }, action, d);
}

/* Torque's -p only forgets a job, so a node that does answer must be told first. */
enum outcome pbs_force_cancel(
    struct arena *a, const struct site *site, const struct record *record, struct diags *d)
{
	const char *job = pbs_job_argument(a, record);
	bool is_openpbs = pbs_is_openpbs(site);
	if (!is_openpbs &&
	    pbs_control(a, site, record, ACTION_CANCEL, &(struct diags){ .arena = a }) ==
	        OUTCOME_OK)
		return OUTCOME_OK;
	struct child qdel = pbs_command(a, site,
	    is_openpbs ? CHILD_ARGV("qdel", "-W", "force", job) : CHILD_ARGV("qdel", "-p", job));
	struct child_result result = child_run(a, &qdel);
	return outcome_of_control(&result, &signs, d);
}

/* Each line is a node and its states. Those that are only offline still run their jobs. */
struct strings pbs_list_dead_hosts(struct arena *a, const struct site *site, const char *place)
{
	struct child pbsnodes =
	    pbs_command(a, site, CHILD_ARGV("pbsnodes", "-l", place ? "-s" : NULL, place));
	struct strings lines = strings_split(a, child_run(a, &pbsnodes).out, "\n");
	struct strings hosts = { 0 };
	FOR_EACH (line, &lines) {
		struct strings words = strings_split(a, *line, BLANKS);
		if (words.count > 1 &&
		    (strstr(words.items[1], "down") || strstr(words.items[1], "unknown")))
			strings_add(a, &hosts, words.items[0]);
	}
	return hosts;
}
