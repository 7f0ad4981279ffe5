#include "cmd/replay.h"

#include "backends/backend.h"
#include "base/json_path.h"
#include "gateway/ad.h"
#include "gateway/staging.h"
#include "translators/read/job_reader.h"

static const char *text_or_null(struct arena *a, const json_t *object, const char *name)
{
	return *json_text_at(object, name) ? arena_strdup(a, json_text_at(object, name)) : NULL;
}

/* The proxy itself is gone, and was good when the job came. */
static const struct identity *identity_of(struct arena *a, const json_t *proxy)
{
	if (!json_is_object(proxy))
		return NULL;
	struct identity identity = { .proxy_path = "/dev/null",
		.subject = text_or_null(a, proxy, "subject"),
		.vo = text_or_null(a, proxy, "vo"),
		.is_verified = json_is_true(json_at(proxy, "is_verified")),
		.expires_epoch_s = INT64_MAX };
	JSON_FOR_EACH (fqan, json_at(proxy, "fqans"))
		strings_add(a, &identity.fqans, arena_strdup(a, json_text_at(fqan, "")));
	return arena_copy(a, &identity, sizeof identity);
}

static const struct token *token_of(struct arena *a, const json_t *claims)
{
	if (!json_is_object(claims))
		return NULL;
	struct token token = { .issuer = text_or_null(a, claims, "issuer"),
		.subject = text_or_null(a, claims, "subject"),
		.is_verified = json_is_true(json_at(claims, "is_verified")) };
	JSON_FOR_EACH (group, json_at(claims, "groups"))
		strings_add(a, &token.groups, arena_strdup(a, json_text_at(group, "")));
	return arena_copy(a, &token, sizeof token);
}

static struct job *read_ad(
    struct arena *a, const struct site *site, const char *text, struct diags *d)
{
	const struct jdl_ad *ad = ad_parse(a, text, d);
	if (!ad)
		return NULL;
	struct attribute_reader r = request_reader(a, site, ad, d);
	return request_job(&r, ARENA_NEW(a, struct staging));
}

static struct job *read_jdl(
    struct arena *a, const struct site *site, const char *text, double position, struct diags *d)
{
	struct jobs jobs = { 0 };
	if (!jobs_read(&(struct job_reading){ a, d, site, .missing_files_are_warnings = true },
	        source_from_text(a, "JDL", text), &jobs))
		return NULL;
	if (position >= 0 && position < (double)jobs.count)
		return jobs.items[(size_t)position];
	diag_error(d, NOWHERE, "unreadable", "its node's File cannot be read any more");
	return NULL;
}

struct job *replay_job(struct arena *a, const struct site *site, const struct record *record,
    const struct story *story, struct choices *choices, struct diags *d)
{
	const json_t *facts = json_at(story->facts, "replay");
	*choices = (struct choices){
		.backend = text_or_null(a, facts, "backend"),
		.queue = { text_or_null(a, facts, "queue"), NOWHERE, "--queue" },
		.profile = { text_or_null(a, facts, "profile"), NOWHERE, "--profile" },
	};
	if (choices->backend && !backend_named(choices->backend))
		choices->backend = NULL;
	struct job *job = record->origin.gateway
	    ? read_ad(a, site, story->request, d)
	    : read_jdl(a, site, story->request, json_number_at(facts, "position"), d);
	if (job)
		job_take_credentials(job,
		    (struct caller_credentials){ identity_of(a, json_at(facts, "proxy")),
		        token_of(a, json_at(facts, "token")) });
	return job;
}
