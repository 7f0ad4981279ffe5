#include "gateway/pool.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/compat.h"
#include "base/files.h"
#include "base/outcome.h"
#include "base/units.h"
#include "gateway/sudo.h"

enum { MAX_HELD_BYTES = 64 * MIB_BYTES, MAX_GATHERED = 2000, PIECE_BYTES = 16384 };
enum { GATHER_MS = 50, IDLE_MS = 1000 };
/* So many accounts may each start one worker while a lane is full. */
enum { MAX_EXTRA_WORKERS = 100 };
/*
 * Starting a worker costs as much as a hundred polls. So once the starts have used more than their
 * share of a core, polls wait longer, and more of them share each worker.
 */
enum {
	POLLING_SHARE = 50,
	START_MAX_US = 10000,
	POLLING_CREDIT_MS = 30000,
	BUSY_GATHER_MS = 10000
};

void pool_open(struct pool *pool, const struct site *site, const struct strings *worker_command)
{
	*pool = (struct pool){
		.site = site, .worker_command = worker_command, .results.arena = arena_new()
	};
	TAILQ_INIT(&pool->running);
	TAILQ_INIT(&pool->backlog.lines);
}

bool pool_add(struct pool *pool, const struct blahp_command *command, const char *account,
    const char *request)
{
	if (pool->backlog.held_bytes + pool->results.length + strlen(request) > MAX_HELD_BYTES)
		return false;
	backlog_add(&pool->backlog, command, account, request);
	return true;
}

static void forget_task(struct pool *pool, struct task *task)
{
	TAILQ_REMOVE(&pool->running, task, link);
	pool->running_count[task->line->lane]--;
	backlog_finish(&pool->backlog, task->line);
	if (task->fd >= 0)
		close(task->fd);
	arena_free(task->arena);
}

static void charge_polling(struct pool *pool, const struct rusage *usage)
{
	int64_t cpu_us = (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000000 +
	    usage->ru_utime.tv_usec + usage->ru_stime.tv_usec;
	int64_t now_ms = monotonic_ms();
	int64_t paid_ms = larger_of(pool->polling_paid_ms, now_ms) +
	    smaller_of(cpu_us, START_MAX_US) * POLLING_SHARE / 1000;
	pool->polling_paid_ms = smaller_of(paid_ms, now_ms + POLLING_CREDIT_MS + BUSY_GATHER_MS);
}

static void finish(struct pool *pool, struct task *task)
{
	const char *why = "the worker ended without a result; the outcome is unknown";
	int status = 0;
	struct rusage usage = { 0 };
	if (task->pid <= 0)
		why = "cannot start a worker; nothing was done";
	else if (wait4(task->pid, &status, 0, &usage) > 0 &&
	    WEXITSTATUS(status) == OUTCOME_NOT_INSTALLED)
		why = "cannot load a module from libexec/cebatch; install cebatch again";
	if (task->line->lane == LANE_STATUS)
		charge_polling(pool, &usage);
	const char *results = text_string(&task->output);
	if (!string_ends_with(results, "\r\n") ||
	    strings_split(task->arena, results, "\n").count != task->count)
		results = answers_fail(task->arena, pool->site, task->requests.data, why);
	text_add(&pool->results, results);
	pool->result_count += task->count;
	forget_task(pool, task);
}

static const char *give_own_answers(struct witness *witness, const char *requests)
{
	struct site site = *witness->site;
	site.relay = &(struct log_relay){ caller_user(site.caller), witness_log, witness };
	return answers_give(witness->arena, &site, requests);
}

static _Noreturn void be_worker(const struct pool *pool, const struct task *task, int result_fd)
{
	/* The gateway must see its pipes close when the daemon ends. */
	dup2(result_fd, STDOUT_FILENO);
	int null_fd = open("/dev/null", O_RDWR);
	dup2(null_fd, STDIN_FILENO);
	dup2(null_fd, STDERR_FILENO);
	compat_close_from(STDERR_FILENO + 1);
	struct arena *a = task->arena;
	const char *account = task->line->account;
	const char *requests = answers_ask_for_receipt(a, pool->site, task->requests.data);
	struct witness witness = { a, pool->site, account,
		answers_submitted_ad(a, pool->site, requests), false };
	const char *results = *account ? sudo_give_answers(&witness, requests, pool->worker_command)
	                               : give_own_answers(&witness, requests);
	results = answers_take_receipt(a, pool->site, requests, results, *account);
	witness_finish(&witness, results);
	_exit(!file_write_all(STDOUT_FILENO, results, strlen(results)));
}

static bool gathers(enum lane lane)
{
	return lane == LANE_STATUS || lane == LANE_CONTROL;
}

static void start(struct pool *pool, struct request_line *line)
{
	struct arena *a = arena_new();
	struct task *task = ARENA_NEW(a, struct task);
	*task = (struct task){ .arena = a, .requests.arena = a, .output.arena = a, .line = line };
	task->count = backlog_take(
	    &pool->backlog, line, gathers(line->lane) ? MAX_GATHERED : 1, &task->requests);
	int ends[2] = { -1, -1 };
	task->pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
	if (task->pid == 0)
		be_worker(pool, task, ends[1]);
	if (ends[1] >= 0)
		close(ends[1]);
	task->fd = ends[0];
	TAILQ_INSERT_TAIL(&pool->running, task, link);
	pool->running_count[line->lane]++;
	if (task->pid < 0)
		finish(pool, task);
}

/* How long until its oldest request may start; IDLE_MS if a worker must end first. */
static int64_t wait_ms(const struct pool *pool, const struct request_line *line)
{
	const struct waiting_request *oldest = STAILQ_FIRST(&line->requests);
	/* Slow requests of some accounts must not keep out the others. */
	int64_t max_count =
	    pool->site->gateway_max_requests.number + (line->running_count ? 0 : MAX_EXTRA_WORKERS);
	if (!oldest || (int64_t)pool->running_count[line->lane] >= max_count ||
	    (gathers(line->lane) && line->running_count))
		return IDLE_MS;
	if (!gathers(line->lane))
		return 0;
	int64_t start_ms = oldest->arrived_ms + GATHER_MS;
	if (line->lane == LANE_STATUS)
		start_ms = larger_of(start_ms,
		    smaller_of(pool->polling_paid_ms - POLLING_CREDIT_MS,
		        oldest->arrived_ms + BUSY_GATHER_MS));
	return larger_of(start_ms - monotonic_ms(), 0);
}

/* Returns how long until more may start. */
static int64_t start_what_is_due(struct pool *pool)
{
	int64_t least_ms = IDLE_MS;
	struct request_line *line = TAILQ_FIRST(&pool->backlog.lines);
	while (line) {
		int64_t own_ms = wait_ms(pool, line);
		if (!own_ms)
			start(pool, line);
		least_ms = own_ms ? smaller_of(least_ms, own_ms) : least_ms;
		line = own_ms ? TAILQ_NEXT(line, link) : TAILQ_FIRST(&pool->backlog.lines);
	}
	return least_ms;
}

bool pool_work(struct pool *pool, int fd)
{
	int64_t pause_ms = start_what_is_due(pool);
	size_t count = 1;
	for (enum lane lane = 0; lane < LANE_COUNT; lane++)
		count += pool->running_count[lane];
	struct arena *a = arena_new();
	struct pollfd *watched = arena_alloc(a, count * sizeof *watched);
	struct task *task = TAILQ_FIRST(&pool->running);
	watched[0] = (struct pollfd){ fd, POLLIN, 0 };
	for (size_t i = 1; task; i++, task = TAILQ_NEXT(task, link))
		watched[i] = (struct pollfd){ task->fd, POLLIN, 0 };
	poll(watched, count, (int)pause_ms);

	struct task *next = TAILQ_FIRST(&pool->running);
	for (size_t i = 1; (task = next); i++) {
		next = TAILQ_NEXT(task, link);
		if (!watched[i].revents)
			continue;
		char piece[PIECE_BYTES];
		ssize_t got = read(task->fd, piece, sizeof piece);
		if (got > 0)
			text_add_bytes(&task->output, piece, (size_t)got);
		else
			finish(pool, task);
	}
	bool is_readable = watched[0].revents != 0;
	arena_free(a);
	return is_readable;
}

void pool_forget_results(struct pool *pool)
{
	arena_free(pool->results.arena);
	pool->results = (struct text){ .arena = arena_new() };
	pool->result_count = 0;
}

void pool_close(struct pool *pool)
{
	while (!TAILQ_EMPTY(&pool->running))
		forget_task(pool, TAILQ_FIRST(&pool->running));
	backlog_clear(&pool->backlog);
	arena_free(pool->results.arena);
}
