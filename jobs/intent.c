#include "jobs/intent.h"

#include <time.h>

#include "base/json_text.h"
#include "store/story.h"

static const char *source_of(struct statement statement)
{
	return statement.text ? identity_source_name(statement.source) : NULL;
}

/* Rules are not shown a claim beside a fact, but whoever traces a job wants both. */
struct provenance intent_origin(const struct submit_request *request)
{
	const struct job *job = request->job ? request->job : &(struct job){ 0 };
	const struct identity *proxy = job->identity;
	const struct statements *stated = &job->stated;
	struct submitter submitter = request->prepared.plan ? request->prepared.plan->submitter
	                                                    : submitter_of(request->site, job);
	struct statement subject = stated->subject;
	if (proxy && proxy->subject)
		subject = (struct statement){ proxy->subject,
			proxy->is_verified ? IDENTITY_PROXY : IDENTITY_CLAIMED };
	if (string_equals(subject.text, stated->subject.text) &&
	    stated->subject.source > subject.source)
		subject = stated->subject;
	return (struct provenance){
		.vo = submitter.vo,
		.vo_source = source_of((struct statement){ submitter.vo, submitter.source }),
		.subject = subject.text,
		.subject_source = source_of(subject),
		.fqans = proxy && proxy->fqans.count ? proxy->fqans : request->arrival.stated_fqans,
		.token_issuer = stated->token_issuer.text,
		.token_subject = stated->token_subject.text,
		.token_source = source_of(
		    stated->token_subject.text ? stated->token_subject : stated->token_issuer),
		.gateway = request->arrival.gateway,
		.gateway_id = request->arrival.gateway_id,
	};
}

const char *intent_queue(const struct submit_request *request)
{
	const struct plan *plan = request->prepared.plan;
	const struct backend *backend = backend_named(plan->backend);
	if (plan->queue.text || !backend->read_options || !backend->queue_option)
		return plan->queue.text;
	return submission_option(request->submission, backend->read_options, backend->queue_option);
}

/* A site's rule may hold it too. */
static bool starts_held(const struct submit_request *request)
{
	const struct backend *backend = backend_named(request->prepared.plan->backend);
	return backend->hold_option &&
	    submission_option(request->submission, backend->read_options, backend->hold_option);
}

struct record *intent_record(struct arena *a, const struct submit_request *request)
{
	const struct prepared_job *prepared = &request->prepared;
	const struct plan *plan = prepared->plan;
	const struct sizes *sizes = &plan->sizes;
	struct record record = {
		.store = prepared->store,
		.key = prepared->submit_key.key,
		.fingerprint = prepared->submit_key.fingerprint,
		.request_digest = prepared->submit_key.request_digest,
		.group_key = prepared->submit_key.group_key,
		.group_size = prepared->submit_key.group_size,
		.tag = prepared->tag,
		.backend = plan->backend,
		.place = request->submission->place,
		.scheduler_name = request->submission->job_name,
		.may_rerun = plan->rerun.value,
		.starts_held = starts_held(request),
		.wrapper_version = WRAPPER_VERSION,
		.name = plan->job->name.text,
		.origin = intent_origin(request),
		.queue = intent_queue(request),
		.std_output = plan->job->payload.std_output.text,
		.std_error = plan->job->payload.std_error.text,
		.job_dir = prepared->job_dir,
		.output_dir = prepared->output_dir,
		.remote_prefix = prepared->remote_prefix,
		.is_shared = prepared->is_shared,
		.task_count = plan->job->parameters.task_count,
		.cores = sizes->layout.cores,
		.gpus = sizes->gpus.value,
		.wall_s = sizes->wall_s.value,
		.cpu_s = sizes->cpu_s.value,
		.ram_mib = memory_peak(a, &sizes->ram, &sizes->layout).value,
		.vmem_mib = memory_peak(a, &sizes->vmem, &sizes->layout).value,
		.submitted_epoch_s = time(NULL),
	};
	char stamp[sizeof "YYYYMMDDhhmmss"];
	struct tm utc;
	time_t now = record.submitted_epoch_s;
	strftime(
	    stamp, sizeof stamp, backend_named(plan->backend)->stamp_format, gmtime_r(&now, &utc));
	record.stamp = arena_strdup(a, stamp);
	FOR_EACH (output, &plan->job->payload.outputs) {
		strings_add(a, &record.output_patterns, output->pattern);
		strings_add(a, &record.output_names, output->name ? output->name : "");
	}
	return arena_copy(a, &record, sizeof record);
}

static json_t *amount_as_json(struct amount amount)
{
	return amount.is_set ? json_integer(amount.value) : json_null();
}

static json_t *sizes_as_json(struct arena *a, const struct sizes *sizes, struct label queue)
{
	return json_pack("{s:o, s:I, s:o, s:o, s:o, s:o, s:o}", "queue",
	    json_from_text(a, queue.text), "cores", (json_int_t)sizes->layout.cores, "gpus",
	    amount_as_json(sizes->gpus), "wall_seconds", amount_as_json(sizes->wall_s),
	    "cpu_seconds", amount_as_json(sizes->cpu_s), "ram_mib",
	    amount_as_json(memory_peak(a, &sizes->ram, &sizes->layout)), "vmem_mib",
	    amount_as_json(memory_peak(a, &sizes->vmem, &sizes->layout)));
}

static json_t *directives_as_json(struct arena *a, const struct submission *submission)
{
	json_t *directives = json_array();
	FOR_EACH (directive, &submission->directives)
		json_array_append_new(directives,
		    json_pack("{s:o, s:o}", "text",
		        json_from_text(
		            a, arena_printf(a, "%s%s", submission->prefix, directive->text)),
		        "because", json_from_text(a, directive->why)));
	return directives;
}

/* What it takes, beside the request, to translate the job again. */
static json_t *replay_as_json(struct arena *a, const struct submit_request *request)
{
	const struct identity *proxy = request->job->identity;
	const struct token *token = request->job->token;
	const struct choices *choices = &request->choices;
	return json_pack("{s:I, s:o, s:o, s:o, s:o, s:o}", "position",
	    (json_int_t)request->arrival.position, "backend", json_from_text(a, choices->backend),
	    "queue", json_from_text(a, choices->queue.text), "profile",
	    json_from_text(a, choices->profile.text), "proxy",
	    proxy ? json_pack("{s:o, s:o, s:o, s:b}", "subject", json_from_text(a, proxy->subject),
	                "vo", json_from_text(a, proxy->vo), "fqans",
	                json_from_strings(a, &proxy->fqans), "is_verified", proxy->is_verified)
	          : json_null(),
	    "token",
	    token ? json_pack("{s:o, s:o, s:o, s:b}", "issuer", json_from_text(a, token->issuer),
	                "subject", json_from_text(a, token->subject), "groups",
	                json_from_strings(a, &token->groups), "is_verified", token->is_verified)
	          : json_null());
}

struct text intent_story(struct arena *a, const struct submit_request *request)
{
	const struct plan *plan = request->prepared.plan;
	json_t *facts = json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "executable",
	    json_from_text(a, plan->job->payload.main.executable.text), "asked",
	    sizes_as_json(a, &plan->job->sizes, plan->job->queue), "granted",
	    sizes_as_json(a, &plan->sizes, plan->queue), "rules",
	    json_from_strings(a, &plan->rules), "directives",
	    directives_as_json(a, request->submission), "replay", replay_as_json(a, request));
	struct text packed = story_pack(a,
	    &(struct story){ facts, request->arrival.text ? request->arrival.text : "",
	        request->submission->text });
	json_decref(facts);
	return packed;
}
