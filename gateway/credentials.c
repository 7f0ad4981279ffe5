#include "gateway/credentials.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"
#include "translators/read/proxy.h"

/* In the job's directory: a link to the file that its proxy was copied from. */
#define ORIGIN_LINK "proxy.origin"

const struct identity *credentials_read(const struct attribute_reader *r, const char *copy)
{
	struct label named = request_path(r, "x509UserProxy");
	bool is_required = r->site->gateway_require_proxy.number;
	if (!named.text) {
		if (is_required)
			diag_error(r->diags, NOWHERE, "proxy-required",
			    "this site takes no job without a proxy");
		return NULL;
	}
	const char *path = copy ? copy : named.text;
	struct diags problems = diags_scratch(r->diags);
	const struct identity *identity = proxy_read(r->arena, r->site, path, &problems);
	if (identity || is_required || access(path, R_OK) != 0) {
		diags_append(r->diags, &problems);
		return identity;
	}
	/* The gateway has admitted the job, and BLAH passes on whatever file it is given. */
	diag_warning(r->diags, named.from, "proxy-unchecked",
	    "the job gets %s as it is, and rules see no identity: %s", named.text,
	    diags_summary(&problems));
	struct identity unknown = { .proxy_path = path, .expires_epoch_s = INT64_MAX };
	return arena_copy(r->arena, &unknown, sizeof unknown);
}

const char *credentials_of_job(struct arena *a, const struct record *record)
{
	const char *path = record->job_dir ? path_join(a, record->job_dir, "proxy") : NULL;
	return path && file_exists(path) ? path : NULL;
}

static const char *blah_link(struct arena *a, const struct record *record)
{
	const char *home = getenv("HOME");
	return home && *home == '/'
	    ? arena_printf(a, "%s/.blah_jobproxy_dir/%s.proxy", home, record->native_id)
	    : NULL;
}

void credentials_link_for_blah(struct arena *a, const struct record *record)
{
	const char *proxy = credentials_of_job(a, record);
	const char *link = blah_link(a, record);
	if (!proxy || !link || !directory_make(a, path_directory(a, link), S_IRWXU))
		return;
	unlink(link);
	if (symlink(proxy, link) != 0)
		return; /* BLAH then reports that it cannot renew the proxy */
}

void credentials_unlink_for_blah(struct arena *a, const struct record *record)
{
	const char *link = blah_link(a, record);
	if (record->job_dir)
		unlink(path_join(a, record->job_dir, ORIGIN_LINK));
	if (link && record->job_dir &&
	    string_equals(file_read_link(a, link), path_join(a, record->job_dir, "proxy")))
		unlink(link);
}

void credentials_remove(struct arena *a, const struct record *record)
{
	const char *copy = credentials_of_job(a, record);
	if (copy)
		unlink(copy);
	if (record->native_id)
		credentials_unlink_for_blah(a, record);
}

/* A job that BLAH submitted reads the file that its link points to, or else the gateway's own. */
static const char *renewable_file(struct arena *a, const struct record *record)
{
	if (record->key)
		return credentials_of_job(a, record);
	const char *link = blah_link(a, record);
	return link ? file_read_link(a, link) : NULL;
}

bool credentials_renew(struct arena *a, const struct site *site, const struct record *record,
    const char *path, struct diags *d)
{
	const char *target = renewable_file(a, record);
	if (!target)
		return true;
	const struct identity *fresh = proxy_read(a, site, path, d);
	if (!fresh)
		return false;
	if (fresh->expires_epoch_s <= time(NULL))
		return diag_error(d, NOWHERE, "proxy-expired", "the new proxy has expired");
	const struct identity *old = proxy_read(a, site, target, &(struct diags){ .arena = a });
	if (old && !string_equals(old->subject, fresh->subject))
		return diag_error(d, NOWHERE, "proxy-not-renewed",
		    "the job belongs to %s, and the new proxy to %s", old->subject, fresh->subject);
	const char *contents = file_read(a, path, SOURCE_MAX_BYTES, NULL);
	return (contents && file_replace(a, target, contents)) ||
	    diag_error(
	        d, NOWHERE, "proxy-not-renewed", "cannot write %s: %s", target, strerror(errno));
}

void credentials_remember_origin(struct arena *a, const struct record *record, const char *path)
{
	if (path && credentials_of_job(a, record) &&
	    symlink(path, path_join(a, record->job_dir, ORIGIN_LINK)) != 0)
		return; /* a repeated request finds the link there */
}

void credentials_follow_origin(
    struct arena *a, const struct site *site, const struct record *record)
{
	const char *copy = credentials_of_job(a, record);
	const char *origin =
	    copy ? file_read_link(a, path_join(a, record->job_dir, ORIGIN_LINK)) : NULL;
	if (!origin ||
	    string_equals(file_read(a, origin, SOURCE_MAX_BYTES, NULL),
	        file_read(a, copy, SOURCE_MAX_BYTES, NULL)))
		return;
	struct diags unheard = { .arena = a };
	const struct identity *offered = proxy_read(a, site, origin, &unheard);
	const struct identity *held = offered ? proxy_read(a, site, copy, &unheard) : NULL;
	if (held && offered->expires_epoch_s > held->expires_epoch_s)
		credentials_renew(a, site, record, origin, &unheard);
}
