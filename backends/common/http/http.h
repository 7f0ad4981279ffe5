/* JSON over HTTP, to whichever of a service's servers leads. */
#pragma once

#include <jansson.h>

#include "backends/common/http/service.h"
#include "base/outcome.h"

enum {
	HTTP_OK = 200,
	HTTP_CREATED = 201,
	HTTP_ACCEPTED = 202,
	HTTP_FIRST_REDIRECT = 300,
	HTTP_REDIRECT = 307,
	HTTP_BAD_REQUEST = 400,
	HTTP_UNAUTHORIZED = 401,
	HTTP_FORBIDDEN = 403,
	HTTP_NOT_FOUND = 404,
	HTTP_WRONG_METHOD = 405,
	HTTP_TIMED_OUT = 408,
	HTTP_CONFLICT = 409,
	HTTP_TOO_MANY_REQUESTS = 429,
	HTTP_SERVER_ERROR = 500,
};

struct http_request {
	const char *method;
	const char *path; /* from its slash, with any query; already encoded */
	const char *json; /* the body, or NULL */
	const char *stream_id;
	bool accepts_text;        /* the reply may be plain text as well as JSON */
	bool acts_each_time;      /* so it goes to no other server once one may have had it */
	int body_fd;              /* if set, takes the body of a 200 reply, however large */
	struct transfer **stream; /* if set, a 200 reply is endless, and is left open here */
};

enum http_end {
	HTTP_ANSWERED,
	HTTP_NOT_SENT, /* so it certainly did nothing */
	HTTP_CUT_OFF,  /* the request may have arrived */
};

struct http_reply {
	enum http_end end;
	long status; /* 0 unless it was answered */
	const char *body;
	size_t length;
	const char *origin;
	const char *location;
	const char *stream_id;
	const char *words;   /* one line for a message: who was asked, and what came of it */
	bool may_have_acted; /* some server may have carried the request out without saying so */
	bool has_bad_ca_file;
};

/* Tries each server until one gives an answer other than a redirect or a server error. */
struct http_reply http_send(
    struct arena *a, struct http_service *service, const struct http_request *request);

/* The JSON object of a 200 reply, which the caller releases. Else NULL, and `words` says why. */
json_t *http_reply_json(struct arena *a, struct http_reply *reply);
/* Both in one, for a GET. NULL means that d says why. */
json_t *http_get_json(
    struct arena *a, struct http_service *service, const char *path, struct diags *d);
/* After a failed GET, or for a service that is NULL: BAD_SITE or TRY_LATER. */
enum outcome http_failure(const struct http_service *service);

/*
 * Reports a reply that is not the wanted one: REFUSED, TRY_LATER, UNKNOWN or BAD_SITE. It takes 404
 * to mean a wrong URL in the site file.
 */
enum outcome http_report(const struct http_reply *reply, struct diags *d);
