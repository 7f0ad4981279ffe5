#include <signal.h>
#include <stdio.h>

#include "base/files.h"
#include "base/units.h"
#include "cmd/context.h"
#include "cmd/job_list.h"
#include "jobs/outputs.h"
#include "jobs/submit.h"
#include "translators/fingerprint.h"
#include "translators/read/job_reader.h"

struct submit_requests {
	VECTOR_OF(struct submit_request);
};

/* A job that is already in needs no credentials, so their problems wait for one that is not. */
struct shown_credentials {
	struct caller_credentials credentials;
	enum outcome outcome;
	struct diags remarks;
};

static struct shown_credentials read_submitter(const struct invocation *call)
{
	struct shown_credentials submitter = { .remarks = diags_scratch(call->diags) };
	struct invocation aside = *call;
	aside.diags = &submitter.remarks;
	submitter.outcome = command_read_credentials(&aside, &submitter.credentials);
	return submitter;
}

struct arrivals {
	VECTOR_OF(struct arrival);
};

/* Each job keeps its JDL. Of a large collection, that is all but the other nodes, or only its own.
 */
static struct arrival arrival_in(struct arena *a, const struct source *src, struct job *const *jobs,
    size_t count, size_t position)
{
	enum { WHOLE_MAX_BYTES = 16 * KIB_BYTES, COPIES_MAX_BYTES = 32 * MIB_BYTES };
	struct span first = jobs[0]->at;
	struct span own = jobs[position]->at;
	struct span last = jobs[count - 1]->at;
	if (count == 1 || src->length <= WHOLE_MAX_BYTES)
		return (struct arrival){ .text = src->text, .position = position };
	const char *node =
	    own.src ? arena_strndup(a, own.src->text + own.begin, own.end - own.begin) : "";
	if (first.src != src || last.src != src || own.src != src ||
	    (first.begin + src->length - last.end) * count > COPIES_MAX_BYTES)
		return (struct arrival){ .text = node };
	return (struct arrival){ .text = arena_printf(a, "%.*s%s%s", (int)first.begin, src->text,
		                     node, src->text + last.end) };
}

static enum outcome read_jobs(const struct invocation *call,
    const struct shown_credentials *submitter, struct jobs *jobs, struct arrivals *arrivals)
{
	struct job_reading reading = { call->arena, call->diags, call->site,
		.missing_files_are_warnings = option_is_given(call, "dry-run") };
	enum outcome outcome = OUTCOME_OK;
	FOR_EACH (path, &call->operands) {
		enum outcome failure = OUTCOME_REFUSED;
		const struct source *src =
		    command_read_source(call->arena, *path, &failure, call->diags);
		size_t first = jobs->count;
		if (!src || !jobs_read(&reading, src, jobs)) {
			struct submit_request refused = { .site = call->site,
				.job = ARENA_NEW(call->arena, struct job),
				.prepared.is_dry_run = option_is_given(call, "dry-run") };
			job_take_credentials(refused.job, submitter->credentials);
			outcome = outcome_combine(
			    outcome, submit_log_outcome(&refused, failure, call->diags));
		}
		for (size_t i = first; src && i < jobs->count; i++)
			VECTOR_PUSH(call->arena, arrivals,
			    arrival_in(call->arena, src, jobs->items + first, jobs->count - first,
			        i - first));
		diags_print(call->diags, stderr);
	}
	return outcome;
}

static enum outcome add_identity(struct submit_request *request, struct diags *d)
{
	struct shown_credentials *submitter = request->context;
	diags_append(d, &submitter->remarks);
	submitter->remarks = diags_scratch(d);
	job_take_credentials(request->job, submitter->credentials);
	return submitter->outcome;
}

static struct submit_request request_for(
    const struct invocation *call, const char *key, const struct jobs *jobs, size_t position)
{
	struct arena *a = call->arena;
	struct job *job = jobs->items[position];
	const char *output_dir = option_text(call, "output-dir");
	struct submit_request request = {
		.site = call->site,
		.job = job,
		.choices = command_choices(call),
		.prepared = {
			.output_dir = output_dir ? path_absolute(a, output_dir) : NULL,
			.starts_held = option_is_given(call, "hold"),
			.is_dry_run = option_is_given(call, "dry-run"),
		},
		.has_chosen_key = option_is_given(call, "id"),
		.complete = add_identity,
	};
	struct prepared_job *prepared = &request.prepared;
	struct choices as_typed = request.choices;
	as_typed.backend = option_text(call, "backend");
	prepared->submit_key = submit_key_of(a, &request, key,
	    attributes_digest(a, job->attributes, NULL) + job->inherited_digest, &as_typed);
	if (jobs->count > 1) {
		prepared->submit_key.key = arena_printf(a, "%s.%zu", key, position);
		prepared->submit_key.group_key = key;
		prepared->submit_key.group_size = (int64_t)jobs->count;
		if (output_dir)
			prepared->output_dir = path_join(
			    a, prepared->output_dir, format_integer(a, (int64_t)position));
	}
	return request;
}

static void note_repeat(const struct invocation *call, const struct submit_request *request)
{
	const char *wanted_dir = request->prepared.output_dir;
	if (!wanted_dir || option_is_given(call, "wait") ||
	    string_equals(wanted_dir, request->record->output_dir))
		return;
	diag_note(call->diags, NOWHERE, "already-submitted",
	    "the job with the key %s was submitted before, and its output goes to %s",
	    request->record->key, request->record->output_dir);
	diag_hint(call->diags, "--wait, or cebatch output, copies it to this --output-dir");
}

/* Every job is checked before any is submitted. */
static enum outcome prepare_all(const struct invocation *call, struct shown_credentials *submitter,
    struct submit_requests *requests)
{
	struct jobs jobs = { 0 };
	const char *key =
	    option_is_given(call, "id") ? option_text(call, "id") : key_generate(call->arena);
	struct arrivals arrivals = { 0 };
	enum outcome outcome = read_jobs(call, submitter, &jobs, &arrivals);
	for (size_t i = 0, count = outcome == OUTCOME_OK ? jobs.count : 0; i < count; i++) {
		struct submit_request request = request_for(call, key, &jobs, i);
		request.context = submitter;
		request.arrival = arrivals.items[i];
		enum outcome own_outcome = submit_prepare(call->arena, &request, call->diags);
		diags_print(call->diags, stderr);
		if (request.record)
			note_repeat(call, &request);
		else if (own_outcome == OUTCOME_OK && option_is_given(call, "explain"))
			submission_explain(request.submission, call->diags);
		outcome = outcome_combine(outcome, own_outcome);
		diags_print(call->diags, stderr);
		VECTOR_PUSH(call->arena, requests, request);
	}
	return outcome;
}

static enum outcome submit_all(
    const struct invocation *call, struct submit_requests *requests, struct job_list *submitted)
{
	struct arena *a = call->arena;
	enum outcome outcome = OUTCOME_OK;
	/* A reader that leaves, as head does, must not stop a collection half way. */
	signal(SIGPIPE, SIG_IGN);
	FOR_EACH (request, requests) {
		if (outcome == OUTCOME_OK)
			outcome = submit_send(a, request, call->diags);
		if (request->record) {
			puts(record_id(a, request->record));
			fflush(stdout);
			VECTOR_PUSH(a, submitted, (struct job_status){ .record = request->record });
		}
		diags_print(call->diags, stderr);
	}
	if (outcome == OUTCOME_OK || !submitted->count)
		return outcome;
	diag_error(call->diags, NOWHERE, "partly-submitted", "only %zu of the %zu jobs went in",
	    submitted->count, requests->count);
	diag_hint(call->diags, "repeating the command with --id %s submits just the others",
	    requests->items[0].prepared.submit_key.group_key);
	return OUTCOME_UNKNOWN;
}

static enum outcome await_all(const struct invocation *call, const struct submit_requests *requests,
    struct job_list *submitted)
{
	enum outcome outcome = job_list_await(call, submitted);
	for (size_t i = 0; i < requests->count && option_is_given(call, "output-dir"); i++) {
		struct strings fetched = { 0 };
		if (job_state_is_final(submitted->items[i].whole.state))
			outcome = outcome_combine(outcome,
			    outputs_fetch(call->arena, call->site, &submitted->items[i],
			        requests->items[i].prepared.output_dir, false, &fetched,
			        call->diags));
	}
	return outcome;
}

static enum outcome submit(struct invocation *call)
{
	const char *key = option_text(call, "id");
	if (!call->operands.count)
		return usage_error(call, "submit needs a JDL file, or - for standard input");
	if (key && !key_can_be_chosen(key))
		return usage_error(call,
		    "--id takes up to %d letters, digits and . _ -, and starts with no . or -",
		    KEY_CHOSEN_MAX_BYTES);
	if (string_equals(option_text(call, "output-dir"), ""))
		return usage_error(call, "--output-dir needs a directory");

	struct shown_credentials submitter = read_submitter(call);
	struct submit_requests requests = { 0 };
	enum outcome outcome = prepare_all(call, &submitter, &requests);
	if (outcome != OUTCOME_OK)
		return outcome;
	if (option_is_given(call, "dry-run")) {
		FOR_EACH (request, &requests)
			fputs(request->submission->text, stdout);
		return OUTCOME_OK;
	}

	struct job_list submitted = { 0 };
	outcome = submit_all(call, &requests, &submitted);
	return outcome == OUTCOME_OK && option_is_given(call, "wait")
	    ? await_all(call, &requests, &submitted)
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
	        { "hold", NULL, "Submit the jobs held, until cebatch release.", 0 }, OPTION_DIALECT,
	        OPTION_PROXY, OPTION_TOKEN, { 0 } },
	.run = submit,
};
