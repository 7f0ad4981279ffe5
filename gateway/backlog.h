/* The requests that wait in blahpd: a line for each account and lane, served in turn. */
#pragma once

#include <sys/queue.h>

#include "gateway/answers.h"

/* Thousands may wait, so each takes no more than its text. */
struct waiting_request {
	STAILQ_ENTRY(waiting_request) link;
	const struct blahp_command *command;
	int64_t arrived_ms;
	char text[];
};

struct request_line {
	TAILQ_ENTRY(request_line) link;
	STAILQ_HEAD(, waiting_request) requests;
	enum lane lane;
	size_t running_count; /* of the workers that answer its requests */
	char account[];
};

struct backlog {
	TAILQ_HEAD(, request_line) lines; /* the one that was served last is last */
	size_t held_bytes;
};

void backlog_add(struct backlog *backlog, const struct blahp_command *command, const char *account,
    const char *request);
/* Moves the oldest request to `requests`, with those of its command behind it. Returns how many. */
size_t backlog_take(
    struct backlog *backlog, struct request_line *line, size_t max_count, struct text *requests);
/* When a worker that backlog_take gave requests to has ended. This may free the line. */
void backlog_finish(struct backlog *backlog, struct request_line *line);
void backlog_clear(struct backlog *backlog);
