#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/files.h"
#include "base/units.h"
#include "cmd/job_list.h"
#include "jobs/outputs.h"
#include "jobs/submit.h"
#include "jobs/translate.h"
#include "translators/fields.h"
#include "translators/read/job_reader.h"

struct candidate {
	struct prepared_job prepared;
	const struct submission *submission;
	struct record *record; /* once it is submitted, now or by an earlier call */
};

struct candidates {
	VECTOR_OF(struct candidate);
};

/* A job that is already in needs no proxy, so the proxy's problems wait for one that is not. */
struct submitter {
	const struct identity *identity;
	enum outcome outcome;
	struct diags remarks;
};

static struct submitter read_submitter(const struct invocation *call)
{
	struct submitter submitter = { .remarks = diags_scratch(call->diags) };
	struct invocation aside = *call;
	aside.diags = &submitter.remarks;
	submitter.outcome = command_read_proxy(&aside, &submitter.identity);
	return submitter;
}

static enum outcome read_jobs(const struct invocation *call, struct jobs *jobs)
{
	struct job_reading reading = { call->arena, call->diags, call->site,
		option_is_given(call, "dry-run") };
	enum outcome outcome = OUTCOME_OK;
	FOR_EACH (path, &call->operands) {
		enum outcome failure = OUTCOME_REFUSED;
		const struct source *src =
		    command_read_source(call->arena, *path, &failure, call->diags);
		if (!src || !jobs_read(&reading, src, jobs))
			outcome = outcome_combine(outcome, failure);
		diags_print(call->diags, stderr);
	}
	return outcome;
}

static struct prepared_job prepared_job_for(
    const struct invocation *call, const char *key, const struct jobs *jobs, size_t position)
{
	struct arena *a = call->arena;
	const char *output_dir = option_text(call, "output-dir");
	struct prepared_job prepared = {
		.submit_key = { .key = key,
		    .fingerprint = job_fingerprint(a, call->site, jobs->items[position]) },
		.output_dir = output_dir ? path_absolute(a, output_dir) : NULL,
		.starts_held = option_is_given(call, "hold"),
		.is_dry_run = option_is_given(call, "dry-run"),
	};
	/* The command line can make another job of the same file. */
	for (const char *const *name = (const char *const[]){ "backend", "queue", "profile", NULL };
	     *name; name++)
		if (option_is_given(call, *name))
			prepared.submit_key.fingerprint = arena_printf(a, "%s %s=%s",
			    prepared.submit_key.fingerprint, *name, option_text(call, *name));
	if (jobs->count > 1) {
		prepared.submit_key.key = arena_printf(a, "%s.%zu", key, position);
		prepared.submit_key.group_key = key;
		prepared.submit_key.group_size = (int64_t)jobs->count;
		if (output_dir)
			prepared.output_dir =
			    path_join(a, prepared.output_dir, format_integer(a, (int64_t)position));
	}
	return prepared;
}

static void note_repeat(const struct invocation *call, const struct candidate *candidate)
{
	const char *wanted_dir = candidate->prepared.output_dir;
	if (!wanted_dir || option_is_given(call, "wait") ||
	    string_equals(wanted_dir, candidate->record->output_dir))
		return;
	diag_note(call->diags, NOWHERE, "already-submitted",
	    "the job with the key %s was submitted before, and its output goes to %s",
	    candidate->record->key, candidate->record->output_dir);
	diag_hint(call->diags, "--wait, or cebatch output, copies it to this --output-dir");
}

static enum outcome prepare(const struct invocation *call, struct submitter *submitter,
    struct job *job, struct candidate *candidate)
{
	struct arena *a = call->arena;
	/* A job that is already in does not depend on inputs or a proxy that have gone since. */
	if (option_is_given(call, "id") && !candidate->prepared.is_dry_run) {
		enum outcome outcome = submit_find_earlier(a, call->site,
		    &candidate->prepared.submit_key, &candidate->record, call->diags);
		if (candidate->record)
			note_repeat(call, candidate);
		if (outcome != OUTCOME_OK || candidate->record)
			return outcome;
	}
	diags_append(call->diags, &submitter->remarks);
	submitter->remarks = diags_scratch(call->diags);
	if (submitter->outcome != OUTCOME_OK)
		return submitter->outcome;
	job->identity = submitter->identity;
	struct choices choices = {
		.backend = option_is_given(call, "backend") ? call->site->site_backend.text : NULL,
		.queue = { option_text(call, "queue"), NOWHERE, "--queue" },
		.profile = { option_text(call, "profile"), NOWHERE, "--profile" },
	};
	enum outcome outcome = translate_job(a, call->site, job, &choices, &candidate->prepared,
	    &candidate->submission, call->diags);
	diags_print(call->diags, stderr);
	if (outcome == OUTCOME_OK && option_is_given(call, "explain"))
		submission_explain(candidate->submission, call->diags);
	return outcome;
}

/* Every job is checked before any is submitted. */
static enum outcome prepare_all(
    const struct invocation *call, struct submitter *submitter, struct candidates *candidates)
{
	struct jobs jobs = { 0 };
	const char *key =
	    option_is_given(call, "id") ? option_text(call, "id") : key_generate(call->arena);
	enum outcome outcome = read_jobs(call, &jobs);
	for (size_t i = 0, count = outcome == OUTCOME_OK ? jobs.count : 0; i < count; i++) {
		struct candidate candidate = { .prepared = prepared_job_for(call, key, &jobs, i) };
		outcome =
		    outcome_combine(outcome, prepare(call, submitter, jobs.items[i], &candidate));
		diags_print(call->diags, stderr);
		VECTOR_PUSH(call->arena, candidates, candidate);
	}
	return outcome;
}

static enum outcome submit_all(
    const struct invocation *call, const struct candidates *candidates, struct job_list *submitted)
{
	struct arena *a = call->arena;
	enum outcome outcome = OUTCOME_OK;
	/* A reader that leaves, as head does, must not stop a collection half way. */
	signal(SIGPIPE, SIG_IGN);
	FOR_EACH (candidate, candidates) {
		if (!candidate->record && outcome == OUTCOME_OK) {
			outcome = submit_once(a, &candidate->prepared, candidate->submission,
			    &candidate->record, call->diags);
			candidate->record = outcome == OUTCOME_OK ? candidate->record : NULL;
		}
		if (candidate->record) {
			puts(record_id(a, candidate->record));
			fflush(stdout);
			VECTOR_PUSH(
			    a, submitted, (struct job_status){ .record = candidate->record });
		}
		diags_print(call->diags, stderr);
	}
	if (outcome == OUTCOME_OK || !submitted->count)
		return outcome;
	diag_error(call->diags, NOWHERE, "partly-submitted", "only %zu of the %zu jobs went in",
	    submitted->count, candidates->count);
	diag_hint(call->diags, "repeating the command with --id %s submits just the others",
	    candidates->items[0].prepared.submit_key.group_key);
	return OUTCOME_UNKNOWN;
}

static enum outcome await_all(
    const struct invocation *call, const struct candidates *candidates, struct job_list *submitted)
{
	enum outcome outcome = job_list_await(call, submitted);
	for (size_t i = 0; i < candidates->count && option_is_given(call, "output-dir"); i++) {
		struct strings fetched = { 0 };
		if (job_state_is_final(submitted->items[i].whole.state))
			outcome = outcome_combine(outcome,
			    outputs_fetch(call->arena, call->site, &submitted->items[i],
			        candidates->items[i].prepared.output_dir, false, &fetched,
			        call->diags));
	}
	return outcome;
}

static enum outcome submit(struct invocation *call)
{
	const char *key = option_text(call, "id");
	if (!call->operands.count)
		return usage_error(call, "submit needs a JDL file, or - for standard input");
	if (key && (!key_is_valid(key) || strlen(key) > KEY_CHOSEN_MAX_BYTES))
		return usage_error(call,
		    "--id takes up to %d letters, digits and . _ -, and starts with no . or -",
		    KEY_CHOSEN_MAX_BYTES);
	if (string_equals(option_text(call, "output-dir"), ""))
		return usage_error(call, "--output-dir needs a directory");

	struct submitter submitter = read_submitter(call);
	struct candidates candidates = { 0 };
	enum outcome outcome = prepare_all(call, &submitter, &candidates);
	if (outcome != OUTCOME_OK)
		return outcome;
	if (option_is_given(call, "dry-run")) {
		FOR_EACH (candidate, &candidates)
			fputs(candidate->submission->text, stdout);
		return OUTCOME_OK;
	}

	struct job_list submitted = { 0 };
	outcome = submit_all(call, &candidates, &submitted);
	return outcome == OUTCOME_OK && option_is_given(call, "wait")
	    ? await_all(call, &candidates, &submitted)
	    : outcome;
}

const struct command submit_command = {
	.operands = "FILE...",
	.details = "A FILE of - is standard input. Every job is checked before any is submitted.",
	.options =
	    (const struct command_option[]){
	        { "dry-run", NULL, "Print what would be submitted, and submit nothing.", 0 },
	        { "explain", NULL,
	            "Say for each directive where it comes from, with the arithmetic.", 0 },
	        OPTION_STRICT,
	        { "wait", NULL, "Wait for the jobs to end; exit 1 if one fails.", 0 },
	        { "output-dir", "DIR",
	            "Where the output sandbox goes. Default: kept for cebatch output.", 0 },
	        { "id", "KEY",
	            "Submit at most once for this key, however often the command is repeated.", 0 },
	        { "queue", "QUEUE", "Use this queue instead of the job's QueueName.", 0 },
	        { "profile", "NAME", "Give the jobs the size of this profile of the site file.",
	            0 },
	        { "hold", NULL, "Submit the jobs held, until cebatch release.", 0 }, OPTION_PROXY,
	        { 0 } },
	.run = submit,
};
