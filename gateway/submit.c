#include "gateway/submit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/child.h"
#include "base/files.h"
#include "base/units.h"
#include "gateway/accounting.h"
#include "gateway/credentials.h"
#include "gateway/extras.h"
#include "gateway/staging.h"
#include "jobs/submit.h"
#include "translators/fingerprint.h"

#define REGISTRY_PROGRAM "blah_job_registry_add"

struct intake {
	const struct request *request;
	struct attribute_reader reader;
	const char *client_id;
	struct strings deliveries;
	struct submit_request submit;
};

static enum outcome add_proxy_and_extras(struct submit_request *submit, struct diags *d)
{
	const struct intake *in = submit->context;
	size_t errors_before = d->error_count;
	submit->job->identity = credentials_read(&in->reader, in->request->proxy_copy);
	submit->site = extras_apply(&in->reader, in->request, submit->job);
	return d->error_count == errors_before ? OUTCOME_OK : OUTCOME_REFUSED;
}

static bool prepare(struct arena *a, const struct site *site, struct intake *in, struct diags *d)
{
	in->reader = request_reader(a, site, in->request->ad, d);
	struct job *job = request_job(&in->reader, &in->deliveries);
	if (!job)
		return false;
	struct label client_id = attribute_text(&in->reader, "ClientJobId");
	in->client_id = client_id.text;
	if (in->client_id && !key_can_be_chosen(in->client_id))
		return diag_error(d, client_id.from, "bad-request",
		    "ClientJobId (-j) takes up to %d letters, digits and . _ -",
		    KEY_CHOSEN_MAX_BYTES);
	in->submit = (struct submit_request){
		.site = site,
		.job = job,
		.choices.backend = in->request->batch_system,
		.prepared.is_dry_run = in->request->is_dry_run,
		.has_chosen_key = in->client_id != NULL,
		.complete = add_proxy_and_extras,
		.context = in,
	};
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

static const char *registry_dir(struct arena *a, const struct site *site)
{
	if (site->gateway_blah_sbin_dir.text)
		return site->gateway_blah_sbin_dir.text;
	const char *roots[] = { getenv("BLAHPD_LOCATION"), getenv("GLITE_LOCATION"), "/usr" };
	for (size_t i = 0; i < COUNT_OF(roots); i++)
		if (roots[i] && file_exists(path_join(a, roots[i], "sbin/" REGISTRY_PROGRAM)))
			return path_join(a, roots[i], "sbin");
	return NULL;
}

static struct child_result run_registry_program(
    const struct intake *in, const struct record *record, const char *subject)
{
	const struct site *site = in->reader.site;
	struct arena *a = in->reader.arena;
	const char *proxy = credentials_of_job(a, record);
	/* A second early, so that the updater takes every later change for news. */
	const char *changed = format_integer(a, record->submitted_epoch_s - 1);
	return child_run(a,
	    &(struct child){
	        .argv = CHILD_ARGV(REGISTRY_PROGRAM, record_id(a, record),
	            accounting_batch_id(record), "1", changed, in->client_id ? in->client_id : "",
	            proxy ? proxy : "", "0", subject ? subject : ""),
	        .bin_dir = registry_dir(a, site),
	        .timeout_s = site->site_timeout_seconds.number,
	    });
}

/* The job is in whatever happens here, so a failure must not keep its id from the gateway. */
static void add_to_registry(const struct intake *in, const struct record *record)
{
	const struct attribute_reader *r = &in->reader;
	struct arena *a = r->arena;
	const char *marker = path_join(a, record->job_dir, "registered");
	if (!r->site->gateway_job_registry.text || file_exists(marker))
		return;
	const char *subject = attribute_text(r, "x509UserProxySubject").text;
	struct child_result result = run_registry_program(in, record, subject);
	/* It crashes, before it adds the job, for an account that may not record subjects. */
	if (subject && result.end == CHILD_KILLED)
		result = run_registry_program(in, record, NULL);
	if (result.exit_code != 0)
		diag_warning(r->diags, NOWHERE, "not-registered",
		    "%s is submitted, but CREAM's notifier will not see it: %s",
		    record_id(a, record), result.words);
	else if (directory_make(a, record->job_dir, S_IRWXU))
		file_replace(a, marker, "");
}

const struct record *gateway_submit(
    struct arena *a, const struct site *site, const struct request *request, struct diags *d)
{
	struct intake in = { .request = request };
	if (!prepare(a, site, &in, d) || submit_send(a, &in.submit, d) != OUTCOME_OK)
		return NULL;
	const struct record *record = in.submit.record;
	staging_remember(a, record, &in.deliveries, d);
	add_to_registry(&in, record);
	return record;
}
