#include "gateway/submit.h"

#include "gateway/arrival.h"
#include "gateway/credentials.h"
#include "gateway/environment.h"
#include "gateway/extras.h"
#include "gateway/node.h"
#include "gateway/registry.h"
#include "gateway/staging.h"
#include "gateway/statements.h"
#include "jobs/submit.h"
#include "translators/fingerprint.h"

struct intake {
	const struct request *request;
	struct attribute_reader reader;
	const char *client_id;
	struct staging staging;
	struct submit_request submit;
};

static enum outcome add_proxy_and_extras(struct submit_request *submit, struct diags *d)
{
	const struct intake *in = submit->context;
	size_t errors_before = d->error_count;
	submit->job->identity = credentials_read(&in->reader, in->request->proxy_copy);
	environment_complete(&in->reader, submit->job);
	const char *site_lines = extras_apply(&in->reader, in->request, submit);
	node_add_code(&in->reader, &in->staging, site_lines, &submit->job->payload);
	return d->error_count == errors_before ? OUTCOME_OK : OUTCOME_REFUSED;
}

static bool prepare(struct arena *a, const struct site *site, struct intake *in, struct diags *d)
{
	in->reader = request_reader(a, site, in->request->ad, d);
	in->submit = (struct submit_request){
		.site = site,
		.arrival = arrival_of_ad(a, site, in->request->ad),
		.choices.backend = in->request->batch_system,
		.prepared.is_dry_run = in->request->is_dry_run,
		.complete = add_proxy_and_extras,
		.context = in,
	};
	in->submit.job = request_job(&in->reader, &in->staging);
	if (!in->submit.job)
		return false;
	struct label client_id = attribute_text(&in->reader, "ClientJobId");
	in->client_id = client_id.text;
	if (in->client_id && !key_can_be_chosen(in->client_id))
		return diag_error(d, client_id.from, "bad-request",
		    "ClientJobId (-j) takes up to %d letters, digits and . _ -",
		    KEY_CHOSEN_MAX_BYTES);
	in->submit.has_chosen_key = in->client_id != NULL;
	/* A repeat may bring another proxy. */
	in->submit.prepared.submit_key = submit_key_of(a, &in->submit, in->client_id,
	    attributes_digest(a, in->request->ad, "x509"), &in->submit.choices);
	return submit_prepare(a, &in->submit, d) == OUTCOME_OK;
}

const struct submission *gateway_render(
    struct arena *a, const struct site *site, const struct request *request, struct diags *d)
{
	struct intake in = { .request = request };
	return prepare(a, site, &in, d) ? in.submit.submission : NULL;
}

/* A request that is too wrong to make a job still says whose it is. */
static void log_refusal(struct arena *a, struct intake *in, const struct diags *d)
{
	struct attribute_reader quiet = in->reader;
	quiet.diags = &(struct diags){ .arena = a };
	struct job stated = { .stated = statements_read(&quiet) };
	struct submit_request refused = in->submit;
	refused.job = refused.job ? refused.job : &stated;
	submit_log_outcome(&refused, OUTCOME_REFUSED, d);
}

const struct record *gateway_submit(
    struct arena *a, const struct site *site, const struct request *request, struct diags *d)
{
	struct intake in = { .request = request };
	if (!prepare(a, site, &in, d) ||
	    (!in.submit.record && !staging_capture(a, &in.submit.prepared, &in.staging, d)) ||
	    submit_send(a, &in.submit, d) != OUTCOME_OK) {
		log_refusal(a, &in, d);
		return NULL;
	}
	const struct record *record = in.submit.record;
	staging_remember(a, record, &in.staging.deliveries, d);
	node_remember_err(&in.reader, record);
	credentials_remember_origin(a, record, request_path(&in.reader, "x509UserProxy").text);
	if (site->gateway_job_registry.text)
		registry_add(a, site, record, in.client_id,
		    attribute_text(&in.reader, "x509UserProxySubject").text, d);
	else
		credentials_link_for_blah(a, record);
	return record;
}
