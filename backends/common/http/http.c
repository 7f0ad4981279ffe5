#include "backends/common/http/http.h"

#include <string.h>

#include "backends/common/http/http_module.h"
#include "base/json_path.h"

enum { MAX_REDIRECTS = 4, QUOTED_MAX_BYTES = 400 };

/* Mesos and Myriad explain in plain text, Marathon in JSON, and a proxy in front in HTML. */
static const char *explanation(struct arena *a, const struct http_reply *reply)
{
	json_t *body = json_loadb(reply->body, reply->length, 0, NULL);
	struct text words = { .arena = a };
	text_add(&words, body ? json_text_at(body, "message") : reply->body);
	text_add_item(&words, " ", json_text_at(body, "details"));
	JSON_FOR_EACH (detail, json_at(body, "details"))
		JSON_FOR_EACH (error, json_at(detail, "errors"))
			text_printf(&words, "\n%s: %s", json_text_at(detail, "path"),
			    json_text_at(error, ""));
	json_decref(body);
	const char *start = arena_printf(a, "%.*s", QUOTED_MAX_BYTES, text_string(&words));
	return string_printable(a, string_one_line(a, string_as_utf8(a, start)));
}

/* Only a master's 307 is followed. Any other redirect comes from something in front of it. */
static bool has_moved(const struct http_reply *reply)
{
	return reply->status >= HTTP_FIRST_REDIRECT && reply->status < HTTP_BAD_REQUEST &&
	    reply->status != HTTP_REDIRECT;
}

static void describe(struct arena *a, const struct http_service *service, struct http_reply *reply)
{
	struct text words = { .arena = a };
	text_printf(&words, "%s at %s", service->name, reply->origin);
	if (reply->end == HTTP_ANSWERED)
		text_printf(&words, " answered %ld", reply->status);
	const char *more = reply->status >= HTTP_BAD_REQUEST ? explanation(a, reply) : reply->words;
	if (more && *more)
		text_printf(&words, ": %s", more);
	if (has_moved(reply) && reply->location)
		text_printf(&words, ": it points to %.*s", QUOTED_MAX_BYTES, reply->location);
	if (reply->status == HTTP_UNAUTHORIZED && service->authorization &&
	    !strings_contain(&service->origins, reply->origin))
		text_add(&words, " (the site file does not name it, so it got no credentials)");
	reply->words = text_string(&words);
}

static struct http_reply follow_redirects(struct arena *a, const struct http_service *service,
    const char *origin, const struct http_request *request)
{
	for (int hops = 0;; hops++) {
		struct transfer *t = MODULE(http)->start(service, origin, request);
		struct http_reply reply = MODULE(http)->await(a, t);
		if (request->stream && reply.status == HTTP_OK)
			*request->stream = t;
		else
			MODULE(http)->close(t);
		origin = reply.status == HTTP_REDIRECT && reply.location && hops < MAX_REDIRECTS
		    ? http_redirect_origin(a, service, origin, reply.location)
		    : NULL;
		if (origin)
			continue;
		if (reply.status == HTTP_REDIRECT)
			reply.words = "its redirects lead to no leader";
		describe(a, service, &reply);
		return reply;
	}
}

static bool is_from_leader(const struct http_reply *reply)
{
	return reply->status && reply->status != HTTP_REDIRECT && reply->status < HTTP_SERVER_ERROR;
}

struct http_reply http_send(
    struct arena *a, struct http_service *service, const struct http_request *request)
{
	struct strings origins = { 0 };
	if (service->leader)
		strings_add(a, &origins, service->leader);
	FOR_EACH (origin, &service->origins)
		if (!string_equals(*origin, service->leader))
			strings_add(a, &origins, *origin);

	struct http_reply reply = { .end = HTTP_NOT_SENT };
	struct text failures = { .arena = a };
	bool may_have_acted = false;
	FOR_EACH (origin, &origins) {
		reply = follow_redirects(a, service, *origin, request);
		may_have_acted |= reply.end == HTTP_CUT_OFF || reply.status >= HTTP_SERVER_ERROR;
		reply.may_have_acted = may_have_acted;
		if (is_from_leader(&reply)) {
			http_service_set_leader(service, reply.origin);
			return reply;
		}
		text_add_item(&failures, "; ", reply.words);
		if (may_have_acted && request->acts_each_time)
			break;
	}
	reply.words = text_string(&failures);
	return reply;
}

json_t *http_reply_json(struct arena *a, struct http_reply *reply)
{
	if (reply->status != HTTP_OK)
		return NULL;
	/* Some of Mesos's counts pass 63 bits, and it copies bytes into strings unchecked. */
	json_t *body = json_loadb(reply->body, reply->length, JSON_DECODE_INT_AS_REAL, NULL);
	if (!body)
		body = json_loads(
		    string_as_utf8(a, reply->body), JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
	if (json_is_object(body))
		return body;
	json_decref(body);
	reply->words = arena_printf(a, "%s, but not with a JSON object: %s", reply->words,
	    string_printable(a, string_excerpt(a, reply->body)));
	return NULL;
}

static bool report_bad_credentials(const struct http_reply *reply, struct diags *d)
{
	diag_error(d, NOWHERE, "bad-credentials", "%s", reply->words);
	diag_hint(d, "check credentials_file or token_file in the site file");
	return true;
}

/* Returns whether the reply shows a mistake in the site file. */
static bool report_site_fault(const struct http_reply *reply, struct diags *d)
{
	if (reply->status == HTTP_UNAUTHORIZED)
		return report_bad_credentials(reply, d);
	if (reply->has_bad_ca_file) {
		diag_error(d, NOWHERE, "bad-ca-file", "%s", reply->words);
		diag_hint(d, "http.ca_file must be a readable file of PEM certificates");
		return true;
	}
	if (reply->status != HTTP_NOT_FOUND && reply->status != HTTP_WRONG_METHOD &&
	    !has_moved(reply))
		return false;
	diag_error(d, NOWHERE, "bad-url", "%s", reply->words);
	diag_hint(d, "check the URL's scheme, port and path in the site file");
	return true;
}

json_t *http_get_json(
    struct arena *a, struct http_service *service, const char *path, struct diags *d)
{
	struct http_reply reply =
	    http_send(a, service, &(struct http_request){ .method = "GET", .path = path });
	json_t *body = http_reply_json(a, &reply);
	service->is_misconfigured = reply.status == HTTP_FORBIDDEN
	    ? report_bad_credentials(&reply, d)
	    : report_site_fault(&reply, d);
	if (!body && !service->is_misconfigured)
		diag_error(d, NOWHERE, "scheduler-unavailable", "%s", reply.words);
	return body;
}

enum outcome http_failure(const struct http_service *service)
{
	return !service || service->is_misconfigured ? OUTCOME_BAD_SITE : OUTCOME_TRY_LATER;
}

enum outcome http_report(const struct http_reply *reply, struct diags *d)
{
	if (reply->may_have_acted) {
		diag_error(d, NOWHERE, "outcome-unknown", "%s", reply->words);
		return OUTCOME_UNKNOWN;
	}
	if (report_site_fault(reply, d))
		return OUTCOME_BAD_SITE;
	bool is_refusal = reply->status >= HTTP_BAD_REQUEST && reply->status < HTTP_SERVER_ERROR &&
	    reply->status != HTTP_TIMED_OUT && reply->status != HTTP_TOO_MANY_REQUESTS;
	diag_error(d, NOWHERE, is_refusal ? "scheduler-refused" : "scheduler-unavailable", "%s",
	    reply->words);
	return is_refusal ? OUTCOME_REFUSED : OUTCOME_TRY_LATER;
}
