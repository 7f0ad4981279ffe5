#include "backends/common/http/service.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

#include "backends/common/http/http_module.h"
#include "base/units.h"

/* Mesos writes //host:port/master/path, and its guide a bare host:port. Only the place counts. */
const char *http_redirect_origin(
    struct arena *a, const struct http_service *service, const char *from, const char *location)
{
	size_t first_slash = strcspn(location, "/");
	const char *place = string_starts_with(location + first_slash, "//")
	    ? location + first_slash + 2
	    : location;
	int place_length = (int)strcspn(place, "/?#");
	const char *origin = MODULE(http)->origin(
	    a, arena_printf(a, "%.*s://%.*s", (int)strcspn(from, ":"), from, place_length, place));
	if (!origin)
		return NULL;
	size_t length = strlen(origin);
	FOR_EACH (known, &service->origins)
		if (strncasecmp(*known, origin, length) == 0 && strchr("/", (*known)[length]))
			return *known;
	return origin;
}

/* No message quotes the contents. */
static const char *read_secret(struct arena *a, const struct setting *file, struct diags *d)
{
	const struct source *src = source_read(a, file->text);
	if (!src) {
		diag_error(d, file->at, "bad-credentials", "cannot read %s: %s", file->text,
		    strerror(errno));
		return NULL;
	}
	const char *secret = string_trim(a, src->text);
	if (*secret && string_equals(secret, string_printable(a, secret)) &&
	    !strpbrk(secret, "\r\n"))
		return secret;
	diag_error(d, file->at, "bad-credentials", "%s must hold one line of text", file->text);
	return NULL;
}

static const char *read_authorization(
    struct arena *a, const struct http_service_keys *keys, struct diags *d)
{
	bool has_token = keys->token_file && keys->token_file->text;
	bool has_password = keys->credentials_file && keys->credentials_file->text;
	if (has_token && has_password) {
		diag_error(d, keys->token_file->at, "bad-credentials",
		    "%s has both a credentials_file and a token_file; keep one", keys->name);
		return NULL;
	}
	const char *secret = has_token || has_password
	    ? read_secret(a, has_token ? keys->token_file : keys->credentials_file, d)
	    : NULL;
	if (!secret)
		return NULL;
	if (has_token)
		return arena_printf(a, "Authorization: token=%s", secret);
	if (!strchr(secret, ':'))
		diag_error(d, keys->credentials_file->at, "bad-credentials",
		    "%s must hold USER:PASSWORD", keys->credentials_file->text);
	return arena_printf(
	    a, "Authorization: Basic %s", bytes_to_base64(a, secret, strlen(secret)));
}

struct http_service *http_service_new(
    struct arena *a, const struct site *site, const struct http_service_keys *keys, struct diags *d)
{
	size_t errors_before = d->error_count;
	struct http_service *service = ARENA_NEW(a, struct http_service);
	service->arena = a;
	service->name = keys->name;
	service->ca_file = site->http_ca_file.text;
	service->timeout_s = site->site_timeout_seconds.number;
	service->max_reply_bytes = site->http_reply_mib.number * MIB_BYTES;

	struct strings urls =
	    strings_split(a, keys->urls->text ? keys->urls->text : "", BLANKS ",");
	if (!urls.count) {
		diag_error(
		    d, NOWHERE, "no-server", "the site does not say where %s is", keys->name);
		diag_hint(d, "set %s in the site file", keys->urls_key);
	}
	FOR_EACH (url, &urls) {
		const char *origin = MODULE(http)->origin(a, *url);
		if (origin)
			strings_add(a, &service->origins, origin);
		else
			diag_error(d, keys->urls->at, "bad-url",
			    "%s takes URLs such as https://HOST:PORT, with no password or query",
			    keys->urls_key);
	}
	service->authorization = read_authorization(a, keys, d);
	return d->error_count == errors_before ? service : NULL;
}

void http_service_set_leader(struct http_service *service, const char *origin)
{
	if (!string_equals(service->leader, origin))
		service->leader = arena_strdup(service->arena, origin);
}
