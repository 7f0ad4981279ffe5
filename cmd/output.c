#include <stdlib.h>

#include "base/files.h"
#include "base/json_text.h"
#include "base/units.h"
#include "cmd/job_list.h"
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

static enum outcome output(struct invocation *call)
{
	struct arena *a = call->arena;
	const char *root =
	    option_is_given(call, "output-dir") ? option_text(call, "output-dir") : ".";
	struct job_list jobs = { 0 };
	if (!*root)
		return usage_error(call, "--output-dir needs a directory");
	if (option_is_given(call, "proxy"))
		setenv("X509_USER_PROXY", option_text(call, "proxy"), true);
	enum outcome outcome = job_list_from_operands(call, &jobs);
	if (outcome != OUTCOME_OK)
		return outcome;

	for (size_t i = 0; i < jobs.count; i++) {
		struct strings fetched = { 0 };
		const char *directory =
		    jobs.count > 1 ? path_join(a, root, format_integer(a, (int64_t)i)) : root;
		outcome = outcome_combine(outcome,
		    outputs_fetch(a, call->site, &jobs.items[i], directory,
		        option_is_given(call, "dry-run"), &fetched, call->diags));
		print_fetched(call, jobs.items[i].record, &fetched);
		note_gaps(call, &jobs.items[i], fetched.count);
	}
	return outcome;
}

const struct command output_command = {
	.operands = "ID...",
	.details = "Prints the path of each file. Several jobs, and an array's tasks, get a folder "
	           "each,\nnumbered from 0.",
	.options =
	    (const struct command_option[]){
	        { "output-dir", "DIR", "Where to put the files. Default: the current directory.",
	            0 },
	        OPTION_PROXY, OPTION_DRY_RUN, OPTION_JSON, { 0 } },
	.run = output,
};
