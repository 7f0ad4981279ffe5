#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/json_text.h"
#include "base/units.h"
#include "cmd/job_list.h"
#include "cmd/job_walk.h"
#include "cmd/output_follow.h"
#include "jobs/outputs.h"

static void print_fetched(
    const struct invocation *call, const struct record *record, const struct strings *paths)
{
	struct arena *a = call->arena;
	struct table table = command_table(call, NULL);
	FOR_EACH (path, paths)
		table_say(&table,
		    json_pack(
		        "{s:s, s:o}", "id", record_id(a, record), "path", json_from_text(a, *path)),
		    "%s", *path);
}

/* So that nobody takes a killed job's files, or none at all, for the whole result. */
static void note_gaps(
    const struct invocation *call, const struct job_status *job, size_t file_count)
{
	const struct task_status *whole = &job->whole;
	const char *id = record_id(call->arena, job->record);
	if (!job->record->key || !job_state_is_final(whole->state))
		return;
	if (whole->state != STATE_DONE)
		diag_note(call->diags, NOWHERE, "job-failed", "%s %s: %s", id,
		    whole->state == STATE_FAILED ? "failed" : "is cancelled",
		    whole->reason ? whole->reason : "no reason is known");
	else if (job_remark(job))
		diag_note(call->diags, NOWHERE, "missing-output", "%s: %s", id, job_remark(job));
	else if (!file_count)
		diag_note(call->diags, NOWHERE, "missing-output",
		    "%s has no OutputSandbox, or sent it elsewhere", id);
}

static enum outcome fetch_batch(struct job_batch *batch)
{
	const struct invocation *call = &batch->call;
	struct arena *a = call->arena;
	const char *root = batch->context;
	enum outcome outcome = OUTCOME_OK;
	for (size_t i = 0; i < batch->jobs.count; i++) {
		const struct job_status *job = &batch->jobs.items[i];
		struct strings fetched = { 0 };
		const char *directory = call->operands.count > 1
		    ? path_join(a, root, format_integer(a, (int64_t)batch->positions[i]))
		    : root;
		if (!job->record->native_id && !job->record->damage)
			return usage_error(call, "the job with the key %s has no id: %s",
			    job->record->key, job->whole.reason);
		outcome = outcome_combine(outcome,
		    outputs_fetch(a, call->site, job, directory, option_is_given(call, "dry-run"),
		        &fetched, call->diags));
		print_fetched(call, job->record, &fetched);
		note_gaps(call, job, fetched.count);
		visit_flush(batch->visit);
	}
	return outcome;
}

static enum outcome output(struct invocation *call)
{
	const char *root =
	    option_is_given(call, "output-dir") ? option_text(call, "output-dir") : ".";
	struct job_walk walk = { .selection.selector.names = call->operands, .work = fetch_batch };
	struct named_jobs named = { 0 };
	if (!call->operands.count)
		return usage_error(call, "output needs a job id");
	if (!*root)
		return usage_error(call, "--output-dir needs a directory");
	if (option_is_given(call, "proxy"))
		setenv("X509_USER_PROXY", option_text(call, "proxy"), true);
	if (option_is_given(call, "follow"))
		return output_follow(call);
	if (option_is_given(call, "task"))
		return usage_error(call, "--task goes with --follow");
	enum outcome outcome = job_names_resolve(call, &walk.selection, false, &named);
	if (outcome != OUTCOME_OK)
		return outcome;
	/* Another account's process does not start in this directory. */
	FOR_EACH (job, &named)
		if (job->holder.id != geteuid())
			root = path_absolute(call->arena, root);
	walk.named = &named;
	walk.context = (void *)root;
	return job_walk_run(call, &walk);
}

const struct command output_command = {
	.operands = "ID...",
	.details = "Prints the path of each file. Several jobs, and an array's tasks, get a folder "
	           "each,\nnumbered from 0. Root writes another account's files as that "
	           "account.\n" ID_DETAILS,
	.options =
	    (const struct command_option[]){
	        { "output-dir", "DIR", "Where to put the files. Default: the current directory.",
	            0 },
	        { "follow", NULL,
	            "Print one job's StdOutput and StdError as they grow, until it ends.", 'f' },
	        { "task", "N", "The task of an array to follow. Default: 0.", 0 }, OPTION_PROXY,
	        OPTION_DRY_RUN, OPTION_JSON, { 0 } },
	.site_need = NEEDS_NO_RULES,
	.run = output,
};
