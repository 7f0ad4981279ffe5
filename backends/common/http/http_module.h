/* One request to one origin, over a connection of its own, so that libcurl never repeats it. */
#pragma once

#include "backends/common/http/http.h"
#include "base/module.h"

struct http_module {
	const char *version;
	/* The URL as an origin. NULL unless it is http or https, with no user, query or fragment.
	 */
	const char *(*origin)(struct arena *a, const char *url);
	struct transfer *(*start)(const struct http_service *service, const char *origin,
	    const struct http_request *request);
	/* Waits for the whole reply or, of a stream that begins with 200, for its head. */
	struct http_reply (*await)(struct arena *a, struct transfer *t);
	/* What has come of a stream since the last call, after up to `wait_ms`. False at its end.
	 */
	bool (*read)(struct transfer *t, int64_t wait_ms, const char **bytes, size_t *length);
	void (*close)(struct transfer *t);
};

extern const struct http_module http_module MODULE_TABLE;
