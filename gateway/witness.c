#include "gateway/witness.h"

#include "gateway/ad.h"
#include "gateway/arrival.h"
#include "gateway/blahp.h"
#include "gateway/statements.h"
#include "jobs/events.h"
#include "jobs/intent.h"
#include "jobs/selector.h"
#include "store/refusals.h"

static struct provenance origin_in_request(const struct witness *w)
{
	struct arena *a = w->arena;
	struct diags *unheard = arena_copy(a, &(struct diags){ .arena = a }, sizeof *unheard);
	const struct jdl_ad *ad = ad_parse(a, w->submitted_ad, unheard);
	if (!ad)
		return (struct provenance){ 0 };
	struct attribute_reader r = request_reader(a, w->site, ad, unheard);
	struct job job = { .stated = statements_read(&r) };
	struct provenance origin = intent_origin(&(struct submit_request){
	    .site = w->site, .job = &job, .arrival = arrival_of_ad(a, w->site, ad) });
	/* The [vo] sections would be tried on the daemon's account here, not on the job's. */
	origin.vo = job.stated.vo.text;
	origin.vo_source = origin.vo ? identity_source_name(job.stated.vo.source) : NULL;
	return origin;
}

/* The worker has seen the proxy, and may know better. Where the two differ, the line has both. */
static void add_request(const struct witness *w, struct pairs *fields)
{
	struct provenance origin = origin_in_request(w);
	struct pairs stated = { .arena = w->arena };
	event_add_origin(&stated, &origin);
	FOR_EACH (field, &stated) {
		const char *reported = pairs_get(fields, field->name);
		if (!reported)
			pairs_set(fields, field->name, field->value);
		else if (string_is_one_of(field->name, "subject token_subject gateway_id") &&
		    !string_equals(reported, field->value) &&
		    !subject_is_same(w->arena, reported, field->value))
			pairs_set(fields, arena_printf(w->arena, "request_%s", field->name),
			    field->value);
	}
}

static void log_fields(struct witness *w, const char *event, struct pairs *fields)
{
	bool is_verdict = w->submitted_ad && string_is_one_of(event, "submitted refused unsure");
	pairs_set(fields, "user", *w->account ? w->account : caller_user(w->site->caller));
	if (is_verdict)
		add_request(w, fields);
	w->has_verdict |= is_verdict;
	event_log(w->site, event, fields);
}

void witness_log(void *witness, const char *line)
{
	struct witness *w = witness;
	struct pairs fields = { .arena = w->arena };
	const char *event = event_read(line, &fields);
	if (event)
		log_fields(w, event, &fields);
}

/* A result could start in the same way, with the client's request id. But it ends in CRLF. */
const char *witness_take_events(struct witness *w, const char *output)
{
	for (const char *end; string_starts_with(output, EVENT_LINE) &&
	     (end = strchr(output, '\n')) && end[-1] != '\r';
	     output = end + 1) {
		const char *line = output + strlen(EVENT_LINE);
		witness_log(w, arena_strndup(w->arena, line, (size_t)(end - line)));
	}
	return output;
}

void witness_finish(struct witness *w, const char *results)
{
	enum { REQUEST_ID, CODE, TEXT };
	struct blahp_line result = { .field.arena = w->arena };
	struct pairs fields = { .arena = w->arena };
	if (!w->submitted_ad || w->has_verdict)
		return;
	blahp_feed(&result, results, strlen(results));
	if (result.fields.count <= TEXT || string_equals(result.fields.items[CODE], "0"))
		return; /* a repeat of a job that is in */
	pairs_set(&fields, "key", "-");
	pairs_set(&fields, "user", "-");
	pairs_set(&fields, "reason", result.fields.items[TEXT]);
	log_fields(w, "refused", &fields);
	refusals_add(w->arena, store_of_caller(w->arena, w->site));
}
