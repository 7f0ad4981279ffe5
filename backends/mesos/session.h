/* One subscription to the master: its stream of events, and calls beside it. */
#pragma once

#include "backends/common/http/http.h"

/* Start with `struct session s = { .arena = a, .master = master };`. */
struct session {
	struct arena *arena;
	struct http_service *master;
	const char *framework_id;
	const char *failure; /* once set, the session is of no more use */

	struct transfer *stream;
	const char *stream_id;
	struct text unread;
	size_t read_bytes;
	int64_t heard_ms;
	int64_t max_silent_ms;
};

/* OK once the master has said SUBSCRIBED. In any case, end with session_close. */
enum outcome session_open(struct session *s, const char *subscribe_call, struct diags *d);
/* The next event, which the caller releases. NULL if none came within a moment, or on failure. */
json_t *session_next_event(struct session *s);
/* Returns whether the master may have taken the call. Unless it did for certain, the session fails.
 */
bool session_call(struct session *s, const char *call);
/* Leaves the framework and its tasks as they are. */
void session_close(struct session *s);
