#include "backends/slurm/commands.h"

#include <ctype.h>
#include <string.h>

#include "backends/slurm/array_limit.h"

static const struct failure_signs signs = {
	.not_reached = CHILD_ARGV("connect failure", "Could not establish a configuration source",
	    "temporarily unavailable", "temporarily unable", "SubmitJob", "inactive or drain",
	    "in standby mode", "Munge encode failed"),
	.cut_off = CHILD_ARGV(
	    "Socket timed out", "receive failure", "send failure", "Zero Bytes were transmitted"),
};

struct child slurm_command(struct arena *a, const struct site *site, const char *const *argv)
{
	static const char *const epoch_times[] = { "SLURM_TIME_FORMAT=%s", NULL };
	/* SBATCH_* variables beat directives, and SQUEUE_* and SCANCEL_* ones filter jobs. */
	char *prefix = arena_printf(a, "%s_", argv[0]);
	for (char *c = prefix; *c; c++)
		*c = (char)toupper((unsigned char)*c);
	return (struct child){
		.argv = argv,
		.bin_dir = site->slurm_bin_dir.text,
		.timeout_s = site->site_timeout_seconds.number,
		.hidden_prefixes = { prefix },
		.settings = string_equals(argv[0], "squeue") || string_equals(argv[0], "sacct")
		    ? epoch_times
		    : NULL,
	};
}

struct child slurm_command_at(
    struct arena *a, const struct site *site, const char *cluster, const char *const *argv)
{
	struct strings words = { 0 };
	strings_add(a, &words, *argv++);
	if (cluster)
		strings_add(a, &words, arena_printf(a, "--clusters=%s", cluster));
	do
		strings_add(a, &words, *argv);
	while (*argv++);
	struct child command = slurm_command(a, site, words.items);
	command.hidden_prefixes[1] = "SLURM_CLUSTERS=";
	return command;
}

enum outcome slurm_submit(struct arena *a, const struct submit_call *submit_call, struct diags *d)
{
	struct child sbatch =
	    slurm_command(a, submit_call->prepared->plan->site, CHILD_ARGV("sbatch", "--parsable"));
	/* With --export=NONE, only variables whose names start so reach the job. */
	sbatch.settings = CHILD_ARGV("SLURM_CEBATCH_SUBMITTER=cebatch");
	struct diags said = diags_scratch(d);
	enum outcome outcome = submit_with(a, sbatch, &signs, submit_call, &said);
	if (outcome == OUTCOME_TRY_LATER && slurm_array_never_fits(a, submit_call, &said, d))
		return OUTCOME_REFUSED;
	diags_append(d, &said);
	return outcome;
}

enum outcome slurm_control(struct arena *a, const struct site *site, const struct record *record,
    enum action action, struct diags *d)
{
	const char *number = leading_number(a, record->native_id);
	const char *const *scancel = CHILD_ARGV("scancel", number);
	const char *const *scontrol =
	    CHILD_ARGV("scontrol", action == ACTION_HOLD ? "uhold" : "release", number);
	struct child command = slurm_command_at(
	    a, site, record_place(record), action == ACTION_CANCEL ? scancel : scontrol);
	struct child_result result = child_run(a, &command);
	/* scontrol changes an array's waiting tasks, and complains of the others. */
	if (child_said_any(&result, CHILD_ARGV("already finished", "no longer pending")) &&
	    action != ACTION_CANCEL)
		return OUTCOME_OK;
	return outcome_of_control(&result, &signs, d);
}
