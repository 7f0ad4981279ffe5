#include "gateway/backlog.h"

#include <stdlib.h>

#include "base/units.h"

/* Returns a zeroed head with the text behind it, at `text_offset`. */
static void *allocate(size_t text_offset, const char *text)
{
	char *memory = calloc(1, text_offset + sizeof(void *) + strlen(text));
	if (!memory)
		out_of_memory();
	memcpy(memory + text_offset, text, strlen(text) + 1);
	return memory;
}

static size_t bytes_of(const struct waiting_request *request)
{
	return sizeof *request + strlen(request->text);
}

static struct request_line *line_of(struct backlog *backlog, enum lane lane, const char *account)
{
	struct request_line *line;
	TAILQ_FOREACH(line, &backlog->lines, link)
	{
		if (line->lane == lane && string_equals(line->account, account))
			return line;
	}
	line = allocate(offsetof(struct request_line, account), account);
	line->lane = lane;
	STAILQ_INIT(&line->requests);
	TAILQ_INSERT_TAIL(&backlog->lines, line, link);
	return line;
}

void backlog_add(struct backlog *backlog, const struct blahp_command *command, const char *account,
    const char *request)
{
	struct request_line *line = line_of(backlog, command->lane, account);
	struct waiting_request *waiting = allocate(offsetof(struct waiting_request, text), request);
	waiting->command = command;
	waiting->arrived_ms = monotonic_ms();
	backlog->held_bytes += bytes_of(waiting);
	STAILQ_INSERT_TAIL(&line->requests, waiting, link);
}

static void drop_oldest(struct backlog *backlog, struct request_line *line)
{
	struct waiting_request *oldest = STAILQ_FIRST(&line->requests);
	STAILQ_REMOVE_HEAD(&line->requests, link);
	backlog->held_bytes -= bytes_of(oldest);
	free(oldest);
}

size_t backlog_take(
    struct backlog *backlog, struct request_line *line, size_t max_count, struct text *requests)
{
	const struct blahp_command *command = STAILQ_FIRST(&line->requests)->command;
	size_t count = 0;
	for (; count < max_count && !STAILQ_EMPTY(&line->requests) &&
	     STAILQ_FIRST(&line->requests)->command == command;
	     count++) {
		text_add(requests, STAILQ_FIRST(&line->requests)->text);
		drop_oldest(backlog, line);
	}
	line->running_count++;
	TAILQ_REMOVE(&backlog->lines, line, link);
	TAILQ_INSERT_TAIL(&backlog->lines, line, link);
	return count;
}

void backlog_finish(struct backlog *backlog, struct request_line *line)
{
	if (--line->running_count || !STAILQ_EMPTY(&line->requests))
		return;
	TAILQ_REMOVE(&backlog->lines, line, link);
	free(line);
}

void backlog_clear(struct backlog *backlog)
{
	for (struct request_line *line = TAILQ_FIRST(&backlog->lines), *next; line; line = next) {
		next = TAILQ_NEXT(line, link);
		while (!STAILQ_EMPTY(&line->requests))
			drop_oldest(backlog, line);
		free(line);
	}
	TAILQ_INIT(&backlog->lines);
}
