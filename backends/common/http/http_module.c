#include "backends/common/http/http_module.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/files.h"
#include "base/units.h"

enum { MAX_CONNECT_S = 10, POLL_MS = 1000 };

struct transfer {
	struct arena *arena;
	const struct http_service *service;
	struct http_request request;
	const char *origin;
	CURLM *multi;
	CURL *easy;
	struct curl_slist *headers;
	struct text body;
	const char *location;
	const char *stream_id;
	long status;
	bool has_head;
	bool is_too_large;
	bool is_done;
	CURLcode result;
	char error[CURL_ERROR_SIZE];
};

static const char *url_part(struct arena *a, CURLU *url, CURLUPart which)
{
	char *part = NULL;
	curl_url_get(url, which, &part, CURLU_DEFAULT_PORT);
	const char *copy = part ? arena_strdup(a, part) : NULL;
	curl_free(part);
	return copy;
}

static const char *origin_of(struct arena *a, const char *url)
{
	CURLU *parsed = curl_url();
	if (!parsed)
		out_of_memory();
	char *origin = NULL;
	if (curl_url_set(parsed, CURLUPART_URL, url, CURLU_DISALLOW_USER) == CURLUE_OK &&
	    !strpbrk(url, "?#") &&
	    (string_starts_with(url, "http://") || string_starts_with(url, "https://")))
		origin = arena_printf(a, "%s://%s:%s%s", url_part(a, parsed, CURLUPART_SCHEME),
		    url_part(a, parsed, CURLUPART_HOST), url_part(a, parsed, CURLUPART_PORT),
		    url_part(a, parsed, CURLUPART_PATH));
	curl_url_cleanup(parsed);
	while (origin && string_ends_with(origin, "/"))
		origin[strlen(origin) - 1] = '\0';
	return origin;
}

static void take_if_named(
    struct transfer *t, const char *line, const char *name, const char **value)
{
	if (strncasecmp(line, name, strlen(name)) == 0)
		*value = string_printable(t->arena, string_trim(t->arena, line + strlen(name)));
}

static size_t take_header(char *bytes, size_t size, size_t count, void *transfer)
{
	struct transfer *t = transfer;
	const char *line = arena_strndup(t->arena, bytes, size * count);
	take_if_named(t, line, "Location:", &t->location);
	take_if_named(t, line, "Mesos-Stream-Id:", &t->stream_id);
	curl_easy_getinfo(t->easy, CURLINFO_RESPONSE_CODE, &t->status);
	t->has_head = t->status >= HTTP_OK && string_is_made_of(line, "\r\n");
	return size * count;
}

static size_t take_body(char *bytes, size_t size, size_t count, void *transfer)
{
	struct transfer *t = transfer;
	size_t length = size * count;
	if (t->request.body_fd && t->status == HTTP_OK)
		return file_write_all(t->request.body_fd, bytes, length) ? length : 0;
	t->is_too_large = (int64_t)(t->body.length + length) > t->service->max_reply_bytes;
	if (t->is_too_large)
		return 0;
	text_add_bytes(&t->body, bytes, length);
	return length;
}

static void add_header(struct transfer *t, const char *line)
{
	t->headers = curl_slist_append(t->headers, line);
	if (!t->headers)
		out_of_memory();
}

static void set_request(struct transfer *t)
{
	const struct http_request *request = &t->request;
	add_header(t,
	    request->accepts_text ? "Accept: text/plain, application/json"
	                          : "Accept: application/json");
	add_header(t, "Expect:");
	if (request->json) {
		add_header(
		    t, "Content-Type: application/json"); /* with a charset, Mesos says 415 */
		curl_easy_setopt(t->easy, CURLOPT_COPYPOSTFIELDS, request->json);
	}
	if (request->stream_id)
		add_header(t, arena_printf(t->arena, "Mesos-Stream-Id: %s", request->stream_id));
	if (t->service->authorization && strings_contain(&t->service->origins, t->origin))
		add_header(t, t->service->authorization);
	curl_easy_setopt(t->easy, CURLOPT_HTTPHEADER, t->headers);
	curl_easy_setopt(t->easy, CURLOPT_CUSTOMREQUEST, request->method);
	curl_easy_setopt(
	    t->easy, CURLOPT_URL, arena_printf(t->arena, "%s%s", t->origin, request->path));
	curl_easy_setopt(t->easy, CURLOPT_USERAGENT, "cebatch/" CEBATCH_VERSION);
}

/* The portable build's libcurl was not made for this system, and looks where nothing is. */
static void find_system_certificates(CURL *easy)
{
#if CURL_AT_LEAST_VERSION(7, 84, 0)
	static const char *const bundles[] = { "/etc/pki/tls/certs/ca-bundle.crt",
		"/etc/ssl/certs/ca-certificates.crt", "/etc/ssl/ca-bundle.pem" };
	char *built_in = NULL;
	curl_easy_getinfo(easy, CURLINFO_CAINFO, &built_in);
	if (!built_in || file_exists(built_in))
		return;
	for (size_t i = 0; i < COUNT_OF(bundles); i++) {
		if (file_exists(bundles[i])) {
			curl_easy_setopt(easy, CURLOPT_CAINFO, bundles[i]);
			return;
		}
	}
#else
	(void)easy;
#endif
}

static void set_connection(struct transfer *t)
{
	long timeout_s = (long)t->service->timeout_s;
	curl_easy_setopt(t->easy, CURLOPT_PROXY, ""); /* $http_proxy must not get the credentials */
	curl_easy_setopt(t->easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
	curl_easy_setopt(
	    t->easy, CURLOPT_CONNECTTIMEOUT, (long)smaller_of(timeout_s, MAX_CONNECT_S));
	if (t->request.body_fd) {
		curl_easy_setopt(t->easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
		curl_easy_setopt(t->easy, CURLOPT_LOW_SPEED_TIME, timeout_s);
	} else if (!t->request.stream) {
		curl_easy_setopt(t->easy, CURLOPT_TIMEOUT, timeout_s);
	}
	if (t->service->ca_file) {
		curl_easy_setopt(t->easy, CURLOPT_CAINFO, t->service->ca_file);
		curl_easy_setopt(t->easy, CURLOPT_CAPATH, NULL);
	} else {
		find_system_certificates(t->easy);
	}
	curl_easy_setopt(t->easy, CURLOPT_ERRORBUFFER, t->error);
	curl_easy_setopt(t->easy, CURLOPT_HEADERFUNCTION, take_header);
	curl_easy_setopt(t->easy, CURLOPT_HEADERDATA, t);
	curl_easy_setopt(t->easy, CURLOPT_WRITEFUNCTION, take_body);
	curl_easy_setopt(t->easy, CURLOPT_WRITEDATA, t);
}

static struct transfer *start_transfer(
    const struct http_service *service, const char *origin, const struct http_request *request)
{
	struct arena *a = arena_new();
	struct transfer *t = ARENA_NEW(a, struct transfer);
	*t = (struct transfer){ .arena = a,
		.service = service,
		.request = *request,
		.origin = origin,
		.easy = curl_easy_init(),
		.body.arena = a };
	t->multi = curl_multi_init();
	if (!t->easy || !t->multi)
		out_of_memory();
	set_request(t);
	set_connection(t);
	curl_multi_add_handle(t->multi, t->easy);
	return t;
}

static void advance(struct transfer *t, int64_t wait_ms)
{
	int count;
	if (t->is_done)
		return;
	curl_multi_poll(t->multi, NULL, 0, (int)wait_ms, NULL);
	curl_multi_perform(t->multi, &count);
	const CURLMsg *message = curl_multi_info_read(t->multi, &count);
	t->is_done = message != NULL;
	t->result = message ? message->data.result : CURLE_OK;
}

static const char *failure_words(struct arena *a, const struct transfer *t)
{
	if (t->is_too_large)
		return arena_printf(a, "the reply is larger than %" PRId64 " MiB (http.reply_mib)",
		    t->service->max_reply_bytes / MIB_BYTES);
	if (!t->is_done)
		return arena_printf(a, "no answer in %" PRId64 " s", t->service->timeout_s);
	return arena_strdup(a, *t->error ? t->error : curl_easy_strerror(t->result));
}

static bool is_open_stream(const struct transfer *t)
{
	return t->request.stream && t->has_head && t->status == HTTP_OK;
}

static struct http_reply await_reply(struct arena *a, struct transfer *t)
{
	int64_t end_ms = monotonic_ms() + t->service->timeout_s * 1000;
	while (!t->is_done && !is_open_stream(t) && (!t->request.stream || monotonic_ms() < end_ms))
		advance(t, POLL_MS);

	struct http_reply reply = { .origin = t->origin, .body = "" };
	long sent_bytes = 0;
	curl_easy_getinfo(t->easy, CURLINFO_REQUEST_SIZE, &sent_bytes);
	if (!is_open_stream(t) && (!t->is_done || t->result != CURLE_OK)) {
		reply.end = sent_bytes ? HTTP_CUT_OFF : HTTP_NOT_SENT;
		reply.words = failure_words(a, t);
		reply.has_bad_ca_file = t->result == CURLE_SSL_CACERT_BADFILE;
		return reply;
	}
	reply.status = t->status;
	reply.location = t->location ? arena_strdup(a, t->location) : NULL;
	reply.stream_id = t->stream_id ? arena_strdup(a, t->stream_id) : NULL;
	if (!is_open_stream(t)) {
		reply.body = arena_copy(a, text_string(&t->body), t->body.length + 1);
		reply.length = t->body.length;
	}
	return reply;
}

static bool read_stream(struct transfer *t, int64_t wait_ms, const char **bytes, size_t *length)
{
	if (!t->body.length)
		advance(t, wait_ms);
	*bytes = t->body.data;
	*length = t->body.length;
	t->body.length = 0;
	return *length || !t->is_done;
}

static void close_transfer(struct transfer *t)
{
	curl_multi_remove_handle(t->multi, t->easy);
	curl_easy_cleanup(t->easy);
	curl_multi_cleanup(t->multi);
	curl_slist_free_all(t->headers);
	arena_free(t->arena);
}

const struct http_module http_module = {
	.version = CEBATCH_VERSION,
	.origin = origin_of,
	.start = start_transfer,
	.await = await_reply,
	.read = read_stream,
	.close = close_transfer,
};
