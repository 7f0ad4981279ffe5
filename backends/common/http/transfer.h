/* One request to one origin, over a connection of its own, so that libcurl never repeats it. */
#pragma once

#include "backends/common/http/http.h"

struct transfer;

struct transfer *transfer_start(const struct http_service *service, const char *origin,
    const struct http_request *request, bool is_stream);
/* Waits for the whole reply or, of a stream that begins with 200, for its head. */
struct http_reply transfer_await(struct arena *a, struct transfer *t);
/* What has come of a stream since the last call, waiting for up to `wait_ms`. False at its end. */
bool transfer_read(struct transfer *t, int64_t wait_ms, const char **bytes, size_t *length);
/* Takes NULL too. */
void transfer_close(struct transfer *t);
