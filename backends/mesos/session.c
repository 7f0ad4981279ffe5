#include "backends/mesos/session.h"

#include <string.h>

#include "backends/common/http/http_module.h"
#include "backends/mesos/calls.h"
#include "backends/mesos/recordio.h"
#include "base/json_path.h"
#include "base/units.h"

enum { MOMENT_MS = 100, MAX_MISSED_HEARTBEATS = 5 };

static void fail(struct session *s, const char *why)
{
	if (!s->failure)
		s->failure =
		    arena_printf(s->arena, "%s at %s %s", s->master->name, s->master->leader, why);
}

static void read_more(struct session *s)
{
	const char *bytes;
	size_t length;
	if (s->read_bytes) {
		s->unread.length -= s->read_bytes;
		memmove(s->unread.data, s->unread.data + s->read_bytes, s->unread.length);
		s->read_bytes = 0;
	}
	if (!MODULE(http)->read(s->stream, MOMENT_MS, &bytes, &length)) {
		fail(s, "closed the connection");
	} else if (length) {
		text_add_bytes(&s->unread, bytes, length);
		s->heard_ms = monotonic_ms();
	} else if (monotonic_ms() - s->heard_ms > s->max_silent_ms) {
		fail(s, "has fallen silent");
	}
}

json_t *session_next_event(struct session *s)
{
	if (s->failure)
		return NULL;
	struct recordio next = recordio_parse(text_string(&s->unread) + s->read_bytes,
	    s->unread.length - s->read_bytes, (size_t)s->master->max_reply_bytes);
	if (next.end == RECORDIO_NEEDS_MORE) {
		read_more(s);
		return NULL;
	}
	s->read_bytes += next.used_bytes;
	json_t *event = next.end == RECORDIO_RECORD
	    ? json_loadb(next.record, next.record_bytes, JSON_DECODE_INT_AS_REAL, NULL)
	    : NULL;
	if (next.end == RECORDIO_TOO_LARGE)
		fail(s, "sent an event that is larger than http.reply_mib");
	else if (!event)
		fail(s, "sent what is no stream of events");
	else if (string_equals(json_text_at(event, "type"), "ERROR"))
		fail(s, arena_printf(s->arena, "says: %s", json_text_at(event, "error.message")));
	return event;
}

static enum outcome await_welcome(struct session *s, struct diags *d)
{
	json_t *event = NULL;
	int64_t end_ms = monotonic_ms() + s->max_silent_ms;
	while (!event && !s->failure && monotonic_ms() < end_ms)
		event = session_next_event(s);
	const char *id = json_text_at(event, "subscribed.framework_id.value");
	double heartbeat_s = json_number_at(event, "subscribed.heartbeat_interval_seconds");
	bool is_refused = string_equals(json_text_at(event, "type"), "ERROR");
	if (string_is_made_of(id, LETTERS DIGITS "._-") && s->stream_id)
		s->framework_id = arena_strdup(s->arena, id);
	else
		fail(s, "did not confirm the subscription");
	if (heartbeat_s > 0 && heartbeat_s < HOUR_S)
		s->max_silent_ms = (int64_t)(heartbeat_s * 1000) * MAX_MISSED_HEARTBEATS;
	json_decref(event);
	if (!s->failure)
		return OUTCOME_OK;
	diag_error(d, NOWHERE, is_refused ? "scheduler-refused" : "scheduler-unavailable", "%s",
	    s->failure);
	return is_refused ? OUTCOME_REFUSED : OUTCOME_TRY_LATER;
}

enum outcome session_open(struct session *s, const char *subscribe_call, struct diags *d)
{
	struct http_reply reply = http_send(s->arena, s->master,
	    &(struct http_request){ .method = "POST",
	        .path = MESOS_SCHEDULER_PATH,
	        .json = subscribe_call,
	        .stream = &s->stream });
	/* At worst there is a framework with no task, for the sweep. */
	reply.may_have_acted = false;
	if (!s->stream)
		return http_report(&reply, d);
	s->unread.arena = s->arena;
	s->stream_id = reply.stream_id;
	s->heard_ms = monotonic_ms();
	s->max_silent_ms = s->master->timeout_s * 1000;
	return await_welcome(s, d);
}

bool session_call(struct session *s, const char *call)
{
	if (s->failure)
		return false;
	struct arena *scratch = arena_new();
	struct http_reply reply = http_send(scratch, s->master,
	    &(struct http_request){ .method = "POST",
	        .path = MESOS_SCHEDULER_PATH,
	        .json = call,
	        .stream_id = s->stream_id,
	        .acts_each_time = true });
	if (reply.status != HTTP_ACCEPTED)
		s->failure = arena_strdup(s->arena, reply.words);
	arena_free(scratch);
	return reply.status == HTTP_ACCEPTED || reply.may_have_acted;
}

void session_close(struct session *s)
{
	if (s->stream)
		MODULE(http)->close(s->stream);
	s->stream = NULL;
}
