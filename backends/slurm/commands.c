#include "backends/slurm/commands.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "backends/common/start_log.h"
#include "backends/slurm/array_limit.h"
#include "backends/slurm/options.h"
#include "backends/slurm/render.h"
#include "base/files.h"
#include "store/result.h"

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

/*
 * Whatever --export says, variables whose names start with SLURM_ reach the job, and a submitter
 * that is itself a job has many. Only those that lead sbatch to the controller are kept.
 */
static const char *const *settings_of_sbatch(struct arena *a)
{
	static const char *const kept[] = { "SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS",
		"SLURM_JWT", "SLURM_SACK_SOCKET", "SLURM_SACK_KEY" };
	struct strings settings = { 0 };
	strings_add(a, &settings, "SLURM_CEBATCH_SUBMITTER=cebatch");
	for (size_t i = 0; i < COUNT_OF(kept); i++)
		if (getenv(kept[i]))
			strings_add(
			    a, &settings, arena_printf(a, "%s=%s", kept[i], getenv(kept[i])));
	strings_add(a, &settings, NULL);
	return settings.items;
}

/* NULL if there is none. A backslash in the name would turn off the meaning of each %. */
static const char *output_option(struct arena *a, const struct submit_call *submit_call)
{
	const char *log = start_log_path(a, submit_call, slurm_read_options, "--output");
	if (!log || strchr(log, '\\'))
		return NULL;
	return arena_printf(a, "--output=%s", string_replace(a, log, "%", "%%"));
}

enum outcome slurm_submit(struct arena *a, const struct submit_call *submit_call, struct diags *d)
{
	const struct prepared_job *prepared = submit_call->prepared;
	const char *mark = path_join(a, prepared->job_dir, SPOOL_MARK);
	if (prepared->is_shared && !directory_make(a, mark, S_IRWXU)) {
		diag_error(d, NOWHERE, "store", "cannot create %s: %s", mark, strerror(errno));
		return OUTCOME_TRY_LATER;
	}
	struct child sbatch = slurm_command(a, prepared->plan->site,
	    CHILD_ARGV(
	        "sbatch", "--parsable", output_option(a, submit_call), "--open-mode=append"));
	sbatch.hidden_prefixes[1] = "SLURM_";
	sbatch.settings = settings_of_sbatch(a);
	struct diags said = diags_scratch(d);
	enum outcome outcome = submit_with(a, sbatch, &signs, submit_call, &said);
	if (outcome == OUTCOME_TRY_LATER && slurm_array_never_fits(a, submit_call, &said, d))
		return OUTCOME_REFUSED;
	diags_append(d, &said);
	return outcome;
}

enum outcome slurm_control_many(struct arena *a, const struct site *site,
    const struct records *records, enum action action, struct diags *d)
{
	const char *const *scancel = CHILD_ARGV("scancel");
	const char *const *scontrol =
	    CHILD_ARGV("scontrol", action == ACTION_HOLD ? "uhold" : "release");
	struct child command = slurm_command_at(a, site, record_place(records->items[0]),
	    argv_with_numbers(a, action == ACTION_CANCEL ? scancel : scontrol, records));
	struct child_result result = child_run(a, &command);
	/* scontrol changes an array's waiting tasks, and complains of the others. */
	if (child_said_any(&result, CHILD_ARGV("already finished", "no longer pending")) &&
	    action != ACTION_CANCEL && records->count == 1)
		return OUTCOME_OK;
	return outcome_of_control(&result, &signs, d);
}

enum outcome slurm_control(struct arena *a, const struct site *site, const struct record *record,
    enum action action, struct diags *d)
{
	return slurm_control_many(a, site, &(struct records){ &record, 1, 1 }, action, d);
}
