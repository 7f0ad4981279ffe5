/* blahpd's workers: a process for each request, or for those that go together. */
#pragma once

#include "gateway/backlog.h"

/* It lives in its own arena. */
struct task {
	TAILQ_ENTRY(task) link;
	struct arena *arena;
	struct text requests;
	struct text output;
	size_t count;
	struct request_line *line;
	int pid;
	int fd;
};

TAILQ_HEAD(tasks, task);

struct pool {
	const struct site *site;
	const struct strings *worker_command;
	struct backlog backlog;
	struct tasks running;
	size_t running_count[LANE_COUNT];
	int64_t polling_paid_ms; /* when polls will have kept to their share of a core, so far */
	struct text results;
	size_t result_count;
};

void pool_open(struct pool *pool, const struct site *site, const struct strings *worker_command);
/* Requests that have not started are dropped. Those that have run to their end. */
void pool_close(struct pool *pool);
/* `account` is "" for our own. False if too much is waiting already. */
bool pool_add(struct pool *pool, const struct blahp_command *command, const char *account,
    const char *request);
/* Works for at most a second. Returns whether `fd` can be read. */
bool pool_work(struct pool *pool, int fd);
void pool_forget_results(struct pool *pool);
