/* A server with its standbys, and what the site file says about reaching them. */
#pragma once

#include "site/site.h"

struct http_service {
	struct arena *arena;
	const char *name;          /* for messages: "the Mesos master" */
	struct strings origins;    /* scheme://host:port and any path, with no slash at the end */
	const char *authorization; /* a header line, which goes to `origins` alone; may be NULL */
	const char *ca_file;
	int64_t timeout_s;
	int64_t max_reply_bytes;
	const char *leader;    /* the origin that answered last; it is tried first */
	bool is_misconfigured; /* the last GET failed in a way that waiting will not mend */
};

struct http_service_keys {
	const char *name;
	const char *urls_key; /* "mesos.masters" */
	const struct setting *urls;
	const struct setting *credentials_file; /* these two may be NULL */
	const struct setting *token_file;
};

/* NULL means that d says what is wrong with the site file, or with a file that it names. */
struct http_service *http_service_new(struct arena *a, const struct site *site,
    const struct http_service_keys *keys, struct diags *d);

void http_service_set_leader(struct http_service *service, const char *origin);

/* Where a redirect from `from` leads. The scheme stays as it is. NULL if it makes no sense. */
const char *http_redirect_origin(
    struct arena *a, const struct http_service *service, const char *from, const char *location);
