/* blahpd's waiting requests, and a process for each that runs. A crash costs one request. */
#pragma once

#include <sys/queue.h>

#include "gateway/answers.h"

/* It lives in its own arena. */
struct task {
	TAILQ_ENTRY(task) link;
	struct arena *arena;
	struct text requests;
	struct text output;
	size_t count;
	const char *account;
	enum lane lane;
	int pid;
	int fd;
};

TAILQ_HEAD(tasks, task);

struct pool {
	const struct site *site;
	const struct strings *worker_command;
	struct backlog *waiting[LANE_COUNT]; /* the newest of a ring */
	struct tasks running;
	size_t running_count[LANE_COUNT];
	size_t held_bytes;
	struct text results;
	size_t result_count;
};

void pool_open(struct pool *pool, const struct site *site, const struct strings *worker_command);
/* Requests that have not started are dropped. Those that have run to their end. */
void pool_close(struct pool *pool);
/* `account` is "" for our own. False if too much is waiting already. */
bool pool_add(struct pool *pool, enum lane lane, const char *account, const char *request);
/* Works for at most a second. Returns whether `fd` can be read. */
bool pool_work(struct pool *pool, int fd);
void pool_forget_results(struct pool *pool);
