#include "gateway/submit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/child.h"
#include "base/files.h"
#include "base/units.h"
#include "gateway/credentials.h"
#include "gateway/extras.h"
#include "gateway/staging.h"
#include "jobs/submit.h"
#include "jobs/translate.h"
#include "translators/fields.h"

#define REGISTRY_PROGRAM "blah_job_registry_add"

struct intake {
	const struct request *request;
	struct attribute_reader reader;
	struct job *job;
	const char *client_id;
	struct strings deliveries;
	struct prepared_job prepared;
};

static bool read_request(
    struct arena *a, const struct site *site, struct intake *in, struct diags *d)
{
	in->reader = request_reader(a, site, in->request->ad, d);
	in->job = request_job(&in->reader, &in->deliveries);
	if (!in->job)
		return false;
	struct label client_id = attribute_text(&in->reader, "ClientJobId");
	in->client_id = client_id.text;
	if (in->client_id &&
	    (!key_is_valid(in->client_id) || strlen(in->client_id) > KEY_CHOSEN_MAX_BYTES))
		return diag_error(d, client_id.from, "bad-request",
		    "ClientJobId (-j) takes up to %d letters, digits and . _ -",
		    KEY_CHOSEN_MAX_BYTES);
	in->prepared = (struct prepared_job){
		.submit_key.key = in->client_id ? in->client_id : key_generate(a),
		.submit_key.fingerprint = arena_printf(a, "%s backend=%s",
		    job_fingerprint(a, site, in->job), in->request->batch_system),
		.is_dry_run = in->request->is_dry_run,
	};
	return true;
}

static const struct submission *translate(struct intake *in)
{
	const struct attribute_reader *r = &in->reader;
	size_t errors_before = r->diags->error_count;
	in->job->identity = credentials_read(r, in->request->proxy_copy);
	const struct site *site = extras_apply(r, in->request, in->job);
	const struct submission *submission;
	struct choices choices = { .backend = in->request->batch_system };
	if (!site || r->diags->error_count > errors_before ||
	    translate_job(r->arena, site, in->job, &choices, &in->prepared, &submission,
	        r->diags) != OUTCOME_OK)
		return NULL;
	return submission;
}

const struct submission *gateway_render(
    struct arena *a, const struct site *site, const struct request *request, struct diags *d)
{
	struct intake in = { .request = request };
	return read_request(a, site, &in, d) ? translate(&in) : NULL;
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
	        .argv = CHILD_ARGV(REGISTRY_PROGRAM, record_id(a, record), record->native_id, "1",
	            changed, in->client_id ? in->client_id : "", proxy ? proxy : "", "0",
	            subject ? subject : ""),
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
	struct record *record = NULL;
	if (!read_request(a, site, &in, d))
		return NULL;
	/* A job that is already in does not depend on files that have gone since. */
	if (in.client_id &&
	    submit_find_earlier(a, site, &in.prepared.submit_key, &record, d) != OUTCOME_OK)
		return NULL;
	if (!record) {
		const struct submission *submission = translate(&in);
		if (!submission ||
		    submit_once(a, &in.prepared, submission, &record, d) != OUTCOME_OK)
			return NULL;
	}
	staging_remember(a, record, &in.deliveries, d);
	add_to_registry(&in, record);
	return record;
}
