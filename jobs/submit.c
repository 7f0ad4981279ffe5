#include "jobs/submit.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "backends/common/commands.h"
#include "base/files.h"
#include "jobs/admission.h"
#include "jobs/events.h"
#include "jobs/intent.h"
#include "jobs/translate.h"
#include "store/result.h"
#include "translators/fingerprint.h"
#include "translators/read/token_file.h"

/* The holder's qsub ends at its deadline, and then it may search for as long again. */
static int lock_key(struct arena *a, const struct submit_request *request)
{
	return record_lock(a, request->prepared.store, request->prepared.submit_key.key,
	    (2 * request->site->site_timeout_seconds.number + 3) * 1000);
}

static enum outcome report_store_failure(const char *what, struct diags *d)
{
	diag_error(d, NOWHERE, "store", "cannot %s: %s", what, strerror(errno));
	diag_hint(d, "nothing was submitted; check site.state_dir and site.spool_dir");
	return OUTCOME_TRY_LATER;
}

static enum outcome report_unknown(
    const struct submit_key *submit_key, const char *why, struct diags *d)
{
	diag_error(d, NOWHERE, "outcome-unknown",
	    "the job with the key %s may or may not be submitted: %s", submit_key->key, why);
	diag_hint(d, "repeating the command with --id %s is safe",
	    submit_key->group_key ? submit_key->group_key : submit_key->key);
	return OUTCOME_UNKNOWN;
}

static enum outcome report_set_aside(const char *key, const char *path, struct diags *d)
{
	diag_error(d, NOWHERE, "outcome-unknown",
	    "a job with the key %s may be queued or may have run: its record was damaged", key);
	diag_hint(d, "look in the queue and the accounting; removing %s frees the key", path);
	return OUTCOME_UNKNOWN;
}

static enum outcome report_key_in_use(const char *key, struct diags *d)
{
	diag_error(d, NOWHERE, "key-in-use", "the key %s already stands for a different job", key);
	diag_hint(d, "use a new key for each job; keys last until cebatch purge removes them");
	return OUTCOME_REFUSED;
}

static void take_marker(struct record *record, const struct start_marker *marker)
{
	record->native_id = marker->native_id;
	record->accepted_epoch_s = marker->epoch_s;
}

enum search submit_trace_among(struct arena *a, const struct site *site, struct record *record,
    struct name_set *tag_lists, struct diags *d)
{
	/* In this order: a job that leaves the queue between the two looks has made its marker. */
	struct diags search_errors = diags_scratch(d);
	const struct backend *backend = backend_named(record->backend);
	enum search search = SEARCH_FAILED;
	if (backend && backend->find)
		search = backend->find(a, site, record, tag_lists, &search_errors);
	struct start_marker marker;
	if (search != SEARCH_FOUND && start_marker_find(a, record->job_dir, &marker)) {
		take_marker(record, &marker);
		return SEARCH_FOUND;
	}
	const char *failure =
	    search == SEARCH_ABSENT ? spool_list_started(a, record, &(struct strings){ 0 }) : NULL;
	if (failure) {
		diag_error(d, NOWHERE, "store", "%s", failure);
		return SEARCH_FAILED;
	}
	diags_append(d, &search_errors);
	return search;
}

enum search submit_trace(
    struct arena *a, const struct site *site, struct record *record, struct diags *d)
{
	return submit_trace_among(a, site, record, &(struct name_set){ .arena = a }, d);
}

static void confirm(
    struct arena *a, const struct site *site, struct record *record, struct diags *d)
{
	if (!record->accepted_epoch_s)
		record->accepted_epoch_s = time(NULL);
	if (!record_save(a, record))
		diag_note(d, NOWHERE, "store",
		    "the job is submitted, but its id cannot be recorded: %s", strerror(errno));
	event_log_submission(a, site, record);
}

/* KEY and KEY.0 must not both be in use for one --id, nor a group change its size. */
static bool is_other_job(
    struct arena *a, const struct prepared_job *prepared, const struct record *record)
{
	const struct submit_key *wanted = &prepared->submit_key;
	if (record && record->request_digest)
		return record->group_size != wanted->group_size ||
		    !string_equals(record->request_digest, wanted->request_digest);
	if (record && *record->fingerprint)
		return record->group_size != wanted->group_size ||
		    !string_equals(record->fingerprint, wanted->fingerprint);
	if (record) /* it was rebuilt from the job's traces */
		return !string_equals(
		    record->tag, store_tag(a, record->job_dir, wanted->fingerprint));
	struct diags unheard = { .arena = a };
	if (wanted->group_key)
		return record_load(a, prepared->store, wanted->group_key, &unheard) != NULL;
	const struct record *first =
	    record_load(a, prepared->store, arena_printf(a, "%s.0", wanted->key), &unheard);
	return first && string_equals(first->group_key, wanted->key);
}

/* With the lock: `record` is left without an id only if the job is proven never to have run. */
static enum outcome examine(struct arena *a, const struct submit_request *request, bool has_lock,
    struct record *record, struct diags *d)
{
	const struct submit_key *submit_key = &request->prepared.submit_key;
	if (record && record->damage && !record_report_damage(record, d))
		return report_unknown(submit_key, "its record cannot be read", d);
	const char *set_aside = record_file(a, request->prepared.store, submit_key->key, "damaged");
	if (!record && file_exists(set_aside))
		return report_set_aside(submit_key->key, set_aside, d);
	if (is_other_job(a, &request->prepared, record))
		return report_key_in_use(
		    submit_key->group_key ? submit_key->group_key : submit_key->key, d);
	if (record && record->native_id)
		return OUTCOME_OK;

	enum search search = record ? submit_trace(a, request->site, record, d) : SEARCH_ABSENT;
	if (search == SEARCH_FOUND && has_lock)
		confirm(a, request->site, record, d);
	if (search == SEARCH_FOUND)
		return OUTCOME_OK;
	if (!has_lock)
		return report_unknown(submit_key, "another submission still holds its key", d);
	if (search == SEARCH_FAILED)
		return report_unknown(submit_key,
		    "an earlier attempt was cut short, and the scheduler or the spool cannot be "
		    "asked",
		    d);
	if (record && !record->is_shared &&
	    !backend_has(backend_named(record->backend), BACKEND_PROVES_ABSENCE))
		return report_unknown(submit_key,
		    "an earlier attempt was cut short, and it may have run and left the queue", d);
	return OUTCOME_OK;
}

static enum outcome find_earlier(struct arena *a, struct submit_request *request, struct diags *d)
{
	const struct prepared_job *prepared = &request->prepared;
	if (!store_check(a, prepared->store, d))
		return OUTCOME_TRY_LATER;
	/* A new key is not locked here, so a record that appears meanwhile is left to send_once. */
	struct record *record = record_open(a, prepared->store, prepared->submit_key.key);
	int lock_fd = record ? lock_key(a, request) : -1;
	if (record)
		record = record_open(a, prepared->store, prepared->submit_key.key);
	enum outcome outcome = examine(a, request, lock_fd >= 0 || !record, record, d);
	if (lock_fd >= 0)
		close(lock_fd);
	if (outcome == OUTCOME_OK && record && record->native_id)
		request->record = record;
	return outcome;
}

struct submit_key submit_key_of(struct arena *a, const struct submit_request *request,
    const char *key, uint64_t written_digest, const struct choices *choices)
{
	struct text chosen = { .arena = a };
	if (choices->backend)
		text_printf(&chosen, " backend=%s", choices->backend);
	if (choices->queue.text)
		text_printf(&chosen, " queue=%s", choices->queue.text);
	if (choices->profile.text)
		text_printf(&chosen, " profile=%s", choices->profile.text);
	return (struct submit_key){
		.key = key ? key : key_generate(a),
		.fingerprint = arena_printf(a, "%s%s",
		    job_fingerprint(a, request->site, request->job), text_string(&chosen)),
		.request_digest =
		    arena_printf(a, "%016" PRIx64 "%s", written_digest, text_string(&chosen)),
	};
}

enum outcome submit_log_outcome(
    struct submit_request *request, enum outcome outcome, const struct diags *d)
{
	if (outcome == OUTCOME_OK || request->prepared.is_dry_run || request->is_refusal_logged)
		return outcome;
	struct provenance origin = intent_origin(request);
	event_log_refusal(request->site, request->prepared.submit_key.key, &origin, outcome, d);
	request->is_refusal_logged = true;
	return outcome;
}

static enum outcome prepare(struct arena *a, struct submit_request *request, struct diags *d)
{
	enum outcome outcome = OUTCOME_OK;
	request->prepared.store = store_of_caller(a, request->site);
	if (request->has_chosen_key && !request->prepared.is_dry_run)
		outcome = find_earlier(a, request, d);
	if (outcome != OUTCOME_OK || request->record)
		return outcome;
	if (request->site->mistake) {
		diag_error(d, NOWHERE, "site-mistake",
		    "no job is taken until the site file is mended: %s", request->site->mistake);
		return OUTCOME_BAD_SITE;
	}
	if (request->complete)
		outcome = request->complete(request, d);
	if (outcome == OUTCOME_OK)
		outcome = translate_job(a, request->site, request->job, &request->choices,
		    &request->prepared, &request->submission, d);
	if (outcome == OUTCOME_OK)
		outcome = admission_check_bans(a, request->site, request->job, d);
	if (outcome == OUTCOME_OK)
		outcome =
		    admission_check_drains(a, request->prepared.plan, intent_queue(request), d);
	return outcome;
}

enum outcome submit_prepare(struct arena *a, struct submit_request *request, struct diags *d)
{
	return submit_log_outcome(request, prepare(a, request, d), d);
}

/* Copies the inputs and the proxy, so that later changes to them do not reach the queued job. */
static bool capture(struct arena *a, const struct prepared_job *prepared)
{
	const struct identity *identity = prepared->plan->job->identity;
	const struct token *token = prepared->plan->job->token;
	const char *input_dir = path_join(a, prepared->job_dir, "in");
	if (!prepared->is_shared || (!prepared->inputs.count && !identity && !token))
		return true;
	if (!directory_make(a, input_dir, S_IRWXU))
		return false;
	for (size_t i = 0; i < prepared->inputs.count; i++)
		if (!file_copy(a, prepared->inputs.items[i].path,
		        arena_printf(a, "%s/%zu", input_dir, i), ACCESSPERMS))
			return false;
	if (token && !token_store(a, token, prepared->job_dir))
		return false;
	const char *proxy_copy = path_join(a, prepared->job_dir, "proxy");
	return !identity ||
	    (file_copy(a, identity->proxy_path, proxy_copy, S_IRUSR | S_IWUSR) &&
	        chmod(proxy_copy, S_IRUSR | S_IWUSR) == 0);
}

/* By this link the wrapper tells whether its node sees the directory. */
static void link_output_dir(struct arena *a, const struct prepared_job *prepared, struct diags *d)
{
	const char *link = path_join(a, prepared->job_dir, "output_dir");
	bool keeps_outputs = false;
	FOR_EACH (output, &prepared->plan->job->payload.outputs)
		keeps_outputs |= !output->destination;
	unlink(link);
	if (!prepared->is_shared || !keeps_outputs ||
	    string_equals(prepared->output_dir, path_join(a, prepared->job_dir, "out")))
		return;
	if (directory_make(a, prepared->output_dir, ACCESSPERMS) &&
	    access(path_join(a, prepared->output_dir, ""), W_OK) == 0 &&
	    symlink(prepared->output_dir, link) == 0)
		return;
	diag_note(d, NOWHERE, "unwritable", "cannot write in %s: %s", prepared->output_dir,
	    strerror(errno));
	diag_hint(d, "if the node cannot either, the job fails and cebatch output has its files");
}

static bool save_intent(
    struct arena *a, const struct submit_request *request, const struct submit_call *submit_call)
{
	struct text story = intent_story(a, request);
	return record_save_intent(
	    a, submit_call->record, &story, submit_call->lock_fd, request->site->site_sync.number);
}

static enum outcome submit_intent(struct arena *a, const struct submit_request *request,
    const struct submit_call *submit_call, struct diags *d)
{
	const struct site *site = submit_call->prepared->plan->site;
	struct record *record = submit_call->record;
	struct diags remarks = diags_scratch(d);
	enum outcome outcome;
	/* The record comes first: purge finds a copied proxy only through it. */
	if (record->is_shared && !directory_make(a, record->job_dir, S_IRWXU)) {
		outcome = report_store_failure("create the job's directory", &remarks);
	} else if (!save_intent(a, request, submit_call)) {
		outcome = report_store_failure("write the job's record", &remarks);
	} else if (!capture(a, submit_call->prepared)) {
		outcome = report_store_failure("copy the job's inputs", &remarks);
	} else {
		link_output_dir(a, submit_call->prepared, d);
		outcome = backend_named(record->backend)->submit(a, submit_call, &remarks);
	}

	if (outcome == OUTCOME_UNKNOWN && submit_trace(a, site, record, &remarks) == SEARCH_FOUND) {
		diag_note(d, NOWHERE, "scheduler-notice", "the job was accepted, although %s",
		    diags_summary(&remarks));
		return OUTCOME_OK;
	}
	diags_append(d, &remarks);
	if (outcome == OUTCOME_UNKNOWN)
		return report_unknown(
		    &submit_call->prepared->submit_key, "the scheduler does not show it", d);
	if (outcome != OUTCOME_OK)
		record_remove(a, record);
	return outcome;
}

static enum outcome submit_locked(struct arena *a, const struct submit_request *request,
    struct submit_call *submit_call, struct diags *d)
{
	const struct prepared_job *prepared = submit_call->prepared;
	enum outcome outcome = OUTCOME_OK;
	struct start_marker marker;
	submit_call->record = intent_record(a, request);

	/* With no record, a marker is from a dry run's script that someone submitted by hand. */
	if (!start_marker_find(a, prepared->job_dir, &marker)) {
		outcome = submit_intent(a, request, submit_call, d);
	} else if (string_equals(marker.tag, prepared->tag)) {
		take_marker(submit_call->record, &marker);
	} else {
		outcome = report_key_in_use(prepared->submit_key.key, d);
	}
	if (outcome == OUTCOME_OK)
		confirm(a, request->site, submit_call->record, d);
	return outcome;
}

static enum outcome send_once(struct arena *a, struct submit_request *request, struct diags *d)
{
	if (request->record)
		return OUTCOME_OK;
	const char *backend = request->prepared.plan->backend;
	if (!backend_named(backend)->submit) {
		diag_error(d, NOWHERE, "usage", "the %s back end serves only dry runs", backend);
		return OUTCOME_USAGE;
	}
	if (!store_prepare(a, request->prepared.store, d))
		return OUTCOME_TRY_LATER;
	struct submit_call call = { &request->prepared, request->submission, NULL,
		lock_key(a, request) };
	if (call.lock_fd < 0 && errno != EWOULDBLOCK)
		return report_store_failure("lock the job's key", d);

	call.record = record_open(a, request->prepared.store, request->prepared.submit_key.key);
	enum outcome outcome = examine(a, request, call.lock_fd >= 0, call.record, d);
	if (outcome == OUTCOME_OK && !(call.record && call.record->native_id))
		outcome = submit_locked(a, request, &call, d);
	if (call.lock_fd >= 0)
		close(call.lock_fd);
	if (outcome == OUTCOME_OK)
		request->record = call.record;
	return outcome;
}

enum outcome submit_send(struct arena *a, struct submit_request *request, struct diags *d)
{
	return submit_log_outcome(request, send_once(a, request, d), d);
}
