/* One request to one origin, over a connection of its own, so that libcurl never repeats it. */
#pragma once

#include "backends/common/http/http.h"

/* For callers that must not be ended halfway by a missing module: see module_load. */
bool transfer_load(struct diags *d);

/* The URL as an origin. NULL unless it is http or https, with no user, query or fragment. */
const char *http_origin(struct arena *a, const char *url);

struct transfer *transfer_start(const struct http_service *service, const char *origin,
    const struct http_request *request, bool is_stream);
/* Waits for the whole reply or, of a stream that begins with 200, for its head. */
struct http_reply transfer_await(struct arena *a, struct transfer *t);
/* What has come of a stream since the last call, waiting for up to `wait_ms`. False at its end. */
bool transfer_read(struct transfer *t, int64_t wait_ms, const char **bytes, size_t *length);
/* Takes NULL too. */
void transfer_close(struct transfer *t);
