#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "base/units.h"
#include "cmd/context.h"
#include "cmd/job_list.h"
#include "jobs/outputs.h"
#include "jobs/submit.h"
#include "store/record_json.h"
#include "translators/fingerprint.h"
#include "translators/read/job_reader.h"

/* A file's jobs are together in the list of all. */
struct file_jobs {
	const struct source *src;
	size_t first;
	size_t count;
};

/* All that one command submits. A script is kept only while its job is at work. */
struct batch {
	const struct invocation *call;
	const char *key;
	struct jobs jobs;
	struct {
		VECTOR_OF(struct file_jobs);
	} file_of_job;
	/* A job that is already in needs no credentials, so their problems wait for one that is
	 * not. */
	struct caller_credentials credentials;
	enum outcome credentials_outcome;
	struct diags credentials_remarks;

	enum outcome outcome;
	size_t submitted_count;
	struct job_list awaited;
};

static void read_credentials(struct batch *batch)
{
	struct invocation aside = *batch->call;
	batch->credentials_remarks = diags_scratch(aside.diags);
	aside.diags = &batch->credentials_remarks;
	batch->credentials_outcome = command_read_credentials(&aside, &batch->credentials);
}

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

static void read_jobs(struct batch *batch)
{
	const struct invocation *call = batch->call;
	struct arena *a = call->arena;
	struct job_reading reading = { a, call->diags, call->site,
		.missing_files_are_warnings = option_is_given(call, "dry-run") };
	FOR_EACH (path, &call->operands) {
		enum outcome failure = OUTCOME_REFUSED;
		struct file_jobs file = { command_read_source(a, *path, &failure, call->diags),
			.first = batch->jobs.count };
		if (!file.src || !jobs_read(&reading, file.src, &batch->jobs)) {
			struct submit_request refused = { .site = call->site,
				.job = ARENA_NEW(a, struct job),
				.prepared.is_dry_run = option_is_given(call, "dry-run") };
			job_take_credentials(refused.job, batch->credentials);
			batch->outcome = outcome_combine(
			    batch->outcome, submit_log_outcome(&refused, failure, call->diags));
		}
		file.count = batch->jobs.count - file.first;
		for (size_t i = 0; i < file.count; i++)
			VECTOR_PUSH(a, &batch->file_of_job, file);
		diags_print(call->diags, stderr);
	}
}

static enum outcome add_credentials(struct submit_request *request, struct diags *d)
{
	struct batch *batch = request->context;
	diags_append(d, &batch->credentials_remarks);
	batch->credentials_remarks = diags_scratch(batch->call->diags);
	job_take_credentials(request->job, batch->credentials);
	return batch->credentials_outcome;
}

static const char *output_dir_of(struct arena *a, const struct batch *batch, size_t position)
{
	const char *given = option_text(batch->call, "output-dir");
	if (!given)
		return NULL;
	const char *all = path_absolute(a, given);
	return batch->jobs.count > 1 ? path_join(a, all, format_integer(a, (int64_t)position))
	                             : all;
}

static struct submit_request request_for(struct arena *a, struct batch *batch, size_t position)
{
	const struct invocation *call = batch->call;
	const struct file_jobs *file = &batch->file_of_job.items[position];
	struct job *job = batch->jobs.items[position];
	struct submit_request request = {
		.site = call->site,
		.job = job,
		.arrival = arrival_in(a, file->src, batch->jobs.items + file->first, file->count,
		    position - file->first),
		.choices = command_choices(call),
		.prepared = {
			.output_dir = output_dir_of(a, batch, position),
			.starts_held = option_is_given(call, "hold"),
			.is_dry_run = option_is_given(call, "dry-run"),
		},
		.has_chosen_key = option_is_given(call, "id"),
		.complete = add_credentials,
		.context = batch,
	};
	struct submit_key *submit_key = &request.prepared.submit_key;
	struct choices as_typed = request.choices;
	as_typed.backend = option_text(call, "backend");
	*submit_key = submit_key_of(a, &request, batch->key,
	    attributes_digest(a, job->attributes, NULL) + job->inherited_digest, &as_typed);
	if (batch->jobs.count > 1) {
		submit_key->key = arena_printf(a, "%s.%zu", batch->key, position);
		submit_key->group_key = batch->key;
		submit_key->group_size = (int64_t)batch->jobs.count;
	}
	return request;
}

static void note_repeat(
    const struct invocation *call, const struct submit_request *request, struct diags *d)
{
	const char *wanted_dir = request->prepared.output_dir;
	if (!wanted_dir || option_is_given(call, "wait") ||
	    string_equals(wanted_dir, request->record->output_dir))
		return;
	diag_note(d, NOWHERE, "already-submitted",
	    "the job with the key %s was submitted before, and its output goes to %s",
	    request->record->key, request->record->output_dir);
	diag_hint(d, "--wait, or cebatch output, copies it to this --output-dir");
}

static void check_job(struct batch *batch, struct submit_request *request, struct diags *d)
{
	enum outcome outcome = submit_prepare(d->arena, request, d);
	diags_print(d, stderr);
	if (request->record)
		note_repeat(batch->call, request, d);
	else if (outcome == OUTCOME_OK && option_is_given(batch->call, "explain"))
		submission_explain(request->submission, d);
	diags_print(d, stderr);
	batch->outcome = outcome_combine(batch->outcome, outcome);
}

/* Its remarks were printed when it was checked, but a ban or a drain may have come since. After a
 * failure, this only finds the jobs that an earlier command put in. */
static void prepare_again(struct batch *batch, struct submit_request *request, struct diags *d)
{
	struct diags remarks = diags_scratch(d);
	request->is_refusal_logged = batch->outcome != OUTCOME_OK;
	enum outcome outcome = submit_prepare(d->arena, request, &remarks);
	if (batch->outcome == OUTCOME_OK && outcome != OUTCOME_OK) {
		diags_append(d, &remarks);
		batch->outcome = outcome;
	}
}

/* The stored record may lack the id, if that could not be written. */
static struct record *copy_record(const struct invocation *call, const struct record *record)
{
	struct arena *a = call->arena;
	struct record *copy = record_from_json(a, record_to_json(a, record), &(const char *){ 0 });
	copy->store = store_of_caller(a, call->site);
	return copy;
}

static void send_job(struct batch *batch, struct submit_request *request, struct diags *d)
{
	const struct invocation *call = batch->call;
	if (batch->jobs.count == 1)
		check_job(batch, request, d);
	else
		prepare_again(batch, request, d);
	if (batch->outcome == OUTCOME_OK && request->prepared.is_dry_run)
		fputs(request->submission->text, stdout);
	else if (batch->outcome == OUTCOME_OK)
		batch->outcome = submit_send(d->arena, request, d);
	if (!request->record)
		return;
	puts(record_id(d->arena, request->record));
	fflush(stdout);
	batch->submitted_count++;
	if (option_is_given(call, "wait"))
		VECTOR_PUSH(call->arena, &batch->awaited,
		    (struct job_status){ .record = copy_record(call, request->record) });
}

static void for_each_job(struct batch *batch, const char *verb,
    void (*work)(struct batch *batch, struct submit_request *request, struct diags *d))
{
	enum { PROGRESS_FROM_JOBS = 50 };
	bool shows_progress = batch->jobs.count >= PROGRESS_FROM_JOBS && isatty(STDERR_FILENO);
	for (size_t i = 0; i < batch->jobs.count; i++) {
		struct diags d = diags_scratch(batch->call->diags);
		d.arena = arena_new();
		struct submit_request request = request_for(d.arena, batch, i);
		work(batch, &request, &d);
		diags_print(&d, stderr);
		arena_free(d.arena);
		/* The cursor goes back to the start, so that the next id or message covers this. */
		if (shows_progress)
			fprintf(stderr, "\033[K%zu of %zu %s\r", i + 1, batch->jobs.count, verb);
	}
	if (shows_progress)
		fputs("\033[K", stderr);
}

static enum outcome report_part(const struct batch *batch)
{
	struct diags *d = batch->call->diags;
	diag_error(d, NOWHERE, "partly-submitted", "only %zu of the %zu jobs went in",
	    batch->submitted_count, batch->jobs.count);
	diag_hint(d, "repeating the command with --id %s submits just the others", batch->key);
	return OUTCOME_UNKNOWN;
}

static enum outcome await_all(struct batch *batch)
{
	const struct invocation *call = batch->call;
	enum outcome outcome = job_list_await(call, &batch->awaited);
	for (size_t i = 0; i < batch->awaited.count && option_is_given(call, "output-dir"); i++) {
		struct strings fetched = { 0 };
		if (job_state_is_final(batch->awaited.items[i].whole.state))
			outcome = outcome_combine(outcome,
			    outputs_fetch(call->arena, call->site, &batch->awaited.items[i],
			        output_dir_of(call->arena, batch, i), false, &fetched,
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

	struct batch batch = { call, .key = key ? key : key_generate(call->arena) };
	read_credentials(&batch);
	read_jobs(&batch);
	/* Every job is checked before any is submitted. */
	if (batch.outcome == OUTCOME_OK && batch.jobs.count > 1)
		for_each_job(&batch, "checked", check_job);
	if (batch.outcome != OUTCOME_OK)
		return batch.outcome;

	/* A reader that leaves, as head does, must not stop a collection half way. */
	if (!option_is_given(call, "dry-run"))
		signal(SIGPIPE, SIG_IGN);
	for_each_job(&batch, "done", send_job);
	if (batch.outcome != OUTCOME_OK)
		return batch.submitted_count ? report_part(&batch) : batch.outcome;
	return batch.awaited.count ? await_all(&batch) : OUTCOME_OK;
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
