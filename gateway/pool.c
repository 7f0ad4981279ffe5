#include "gateway/pool.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/compat.h"
#include "base/files.h"
#include "base/outcome.h"
#include "base/units.h"
#include "gateway/sudo.h"

enum { MAX_HELD_BYTES = 64 * MIB_BYTES, GATHER_MS = 50, IDLE_MS = 1000, PIECE_BYTES = 16384 };

/* Thousands may wait, so each takes no more than its text. */
struct backlog {
	struct backlog *next;
	int64_t arrived_ms;
	size_t size_bytes;
	const char *request;
	char account[]; /* and then the request */
};

void pool_open(struct pool *pool, const struct site *site, const struct strings *worker_command)
{
	*pool = (struct pool){
		.site = site, .worker_command = worker_command, .results.arena = arena_new()
	};
	TAILQ_INIT(&pool->running);
}

static void append(struct backlog **newest, struct backlog *entry)
{
	entry->next = *newest ? (*newest)->next : entry;
	if (*newest)
		(*newest)->next = entry;
	*newest = entry;
}

static struct backlog *take_oldest(struct backlog **newest)
{
	struct backlog *oldest = (*newest)->next;
	(*newest)->next = oldest->next;
	if (oldest == *newest)
		*newest = NULL;
	return oldest;
}

bool pool_add(struct pool *pool, enum lane lane, const char *account, const char *request)
{
	size_t size_bytes = sizeof(struct backlog) + strlen(account) + 1 + strlen(request) + 1;
	if (pool->held_bytes + pool->results.length + size_bytes > MAX_HELD_BYTES)
		return false;
	struct backlog *entry = malloc(size_bytes);
	if (!entry)
		out_of_memory();
	char *place = stpcpy(entry->account, account) + 1;
	entry->request = memcpy(place, request, strlen(request) + 1);
	entry->arrived_ms = monotonic_ms();
	entry->size_bytes = size_bytes;
	pool->held_bytes += size_bytes;
	append(&pool->waiting[lane], entry);
	return true;
}

static void forget_task(struct pool *pool, struct task *task)
{
	TAILQ_REMOVE(&pool->running, task, link);
	pool->running_count[task->lane]--;
	if (task->fd >= 0)
		close(task->fd);
	arena_free(task->arena);
}

static void finish(struct pool *pool, struct task *task)
{
	const char *why = "the worker ended without a result; the outcome is unknown";
	int status = 0;
	if (task->pid <= 0)
		why = "cannot start a worker; nothing was done";
	else if (waitpid(task->pid, &status, 0) > 0 && WEXITSTATUS(status) == OUTCOME_NOT_INSTALLED)
		why = "cannot load a module from libexec/cebatch; install cebatch again";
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
	const char *requests = answers_ask_for_receipt(a, pool->site, task->requests.data);
	struct witness witness = { a, pool->site, task->account,
		answers_submitted_ad(a, pool->site, requests), false };
	const char *results = *task->account
	    ? sudo_give_answers(&witness, requests, pool->worker_command)
	    : give_own_answers(&witness, requests);
	results = answers_take_receipt(a, pool->site, requests, results, *task->account);
	witness_finish(&witness, results);
	_exit(!file_write_all(STDOUT_FILENO, results, strlen(results)));
}

/* The oldest request; for status, with all the others of its account. */
static struct task *gather(struct pool *pool, enum lane lane)
{
	struct arena *a = arena_new();
	struct task *task = ARENA_NEW(a, struct task);
	struct backlog *others = NULL;
	*task = (struct task){ .arena = a,
		.requests.arena = a,
		.output.arena = a,
		.lane = lane,
		.account = arena_strdup(a, pool->waiting[lane]->next->account) };
	do {
		struct backlog *entry = take_oldest(&pool->waiting[lane]);
		if (!string_equals(entry->account, task->account)) {
			append(&others, entry);
			continue;
		}
		text_add(&task->requests, entry->request);
		task->count++;
		pool->held_bytes -= entry->size_bytes;
		free(entry);
	} while (lane == LANE_STATUS && pool->waiting[lane]);
	if (others)
		pool->waiting[lane] = others;
	return task;
}

static void start(struct pool *pool, struct task *task)
{
	int ends[2] = { -1, -1 };
	task->pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
	if (task->pid == 0)
		be_worker(pool, task, ends[1]);
	if (ends[1] >= 0)
		close(ends[1]);
	task->fd = ends[0];
	TAILQ_INSERT_TAIL(&pool->running, task, link);
	pool->running_count[task->lane]++;
	if (task->pid < 0)
		finish(pool, task);
}

/* Polls come in bursts. They wait a moment, and for their account's last query, to share the next.
 */
static bool may_start(const struct pool *pool, enum lane lane)
{
	if (!pool->waiting[lane] ||
	    (int64_t)pool->running_count[lane] >= pool->site->gateway_max_requests.number)
		return false;
	if (lane != LANE_STATUS)
		return true;
	const struct backlog *oldest = pool->waiting[lane]->next;
	const struct task *task;
	TAILQ_FOREACH(task, &pool->running, link)
	{
		if (task->lane == LANE_STATUS && string_equals(task->account, oldest->account))
			return false;
	}
	return monotonic_ms() - oldest->arrived_ms >= GATHER_MS;
}

bool pool_work(struct pool *pool, int fd)
{
	size_t count = 1;
	for (enum lane lane = 0; lane < LANE_COUNT; lane++) {
		while (may_start(pool, lane))
			start(pool, gather(pool, lane));
		count += pool->running_count[lane];
	}
	struct arena *a = arena_new();
	struct pollfd *watched = arena_alloc(a, count * sizeof *watched);
	struct task *task = TAILQ_FIRST(&pool->running);
	watched[0] = (struct pollfd){ fd, POLLIN, 0 };
	for (size_t i = 1; task; i++, task = TAILQ_NEXT(task, link))
		watched[i] = (struct pollfd){ task->fd, POLLIN, 0 };
	poll(watched, count, pool->waiting[LANE_STATUS] ? GATHER_MS : IDLE_MS);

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
	for (enum lane lane = 0; lane < LANE_COUNT; lane++)
		while (pool->waiting[lane])
			free(take_oldest(&pool->waiting[lane]));
	while (!TAILQ_EMPTY(&pool->running))
		forget_task(pool, TAILQ_FIRST(&pool->running));
	arena_free(pool->results.arena);
}
