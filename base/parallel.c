#include "base/parallel.h"

#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/units.h"

/* With fewer items, starting a process costs more than it saves. */
enum { LEAST_ITEMS_EACH = 100, MAX_WORKERS = 8, BUFFER_BYTES = 16 * 1024 };

/* Worker n of N takes the items n, n + N, ... The first is this process, which also prints. */
struct team {
	size_t item_count;
	item_work *work;
	const void *context;
	size_t size;
	pid_t pids[MAX_WORKERS];
	FILE *results[MAX_WORKERS]; /* NULL where this process must do the share itself */
};

/* What precedes the two texts of a result in a pipe. */
struct frame {
	size_t outcome;
	size_t output_bytes;
	size_t message_bytes;
};

static size_t team_size(size_t item_count)
{
	cpu_set_t cores;
	if (item_count < 2 * (size_t)LEAST_ITEMS_EACH || sched_getaffinity(0, sizeof cores, &cores))
		return 1;
	return (size_t)smaller_of(
	    smaller_of(CPU_COUNT(&cores), MAX_WORKERS), (int64_t)(item_count / LEAST_ITEMS_EACH));
}

/* A full pipe makes the worker wait, so memory does not grow with the items. */
static _Noreturn void send_share(const struct team *team, size_t worker, int fd)
{
	FILE *out = fdopen(fd, "w");
	char buffer[BUFFER_BYTES];
	if (!out)
		_exit(1);
	setvbuf(out, buffer, _IOFBF, sizeof buffer);
	for (size_t i = worker; i < team->item_count && !ferror(out); i += team->size) {
		struct arena *a = arena_new();
		struct item_result result = team->work(a, team->context, i);
		struct frame frame = { result.outcome, strlen(result.output),
			strlen(result.messages) };
		fwrite(&frame, sizeof frame, 1, out);
		fwrite(result.output, 1, frame.output_bytes, out);
		fwrite(result.messages, 1, frame.message_bytes, out);
		arena_free(a);
	}
	_exit(fclose(out) != 0);
}

static void stop_listening(struct team *team, size_t worker)
{
	if (team->results[worker])
		fclose(team->results[worker]);
	team->results[worker] = NULL;
}

static void start_worker(struct team *team, size_t worker)
{
	int ends[2];
	if (pipe(ends) != 0)
		return;
	team->pids[worker] = fork();
	if (team->pids[worker] == 0) {
		close(ends[0]);
		for (size_t earlier = 1; earlier < worker; earlier++)
			stop_listening(team, earlier);
		send_share(team, worker, ends[1]);
	}
	close(ends[1]);
	team->results[worker] = fdopen(ends[0], "r");
	if (!team->results[worker])
		out_of_memory();
}

static const char *receive_text(struct arena *a, FILE *in, size_t length_bytes)
{
	char *text = arena_alloc(a, length_bytes + 1);
	return fread(text, 1, length_bytes, in) == length_bytes ? text : NULL;
}

static bool receive(struct arena *a, FILE *in, struct item_result *result)
{
	struct frame frame;
	if (!in || fread(&frame, sizeof frame, 1, in) != 1)
		return false;
	result->outcome = (enum outcome)frame.outcome;
	result->output = receive_text(a, in, frame.output_bytes);
	result->messages = receive_text(a, in, frame.message_bytes);
	return result->output && result->messages;
}

static enum outcome print_item(struct team *team, size_t index)
{
	struct arena *a = arena_new();
	size_t worker = index % team->size;
	struct item_result result;
	if (!receive(a, team->results[worker], &result)) {
		stop_listening(team, worker);
		result = team->work(a, team->context, index);
	}
	fputs(result.output, stdout);
	messages_print(result.messages, stderr);
	arena_free(a);
	return result.outcome;
}

enum outcome parallel_print(size_t item_count, item_work *work, const void *context)
{
	struct team team = { .item_count = item_count,
		.work = work,
		.context = context,
		.size = team_size(item_count) };
	fflush(stdout);
	for (size_t worker = 1; worker < team.size; worker++)
		start_worker(&team, worker);

	enum outcome outcome = OUTCOME_OK;
	for (size_t i = 0; i < item_count; i++)
		outcome = outcome_combine(outcome, print_item(&team, i));

	for (size_t worker = 1; worker < team.size; worker++) {
		stop_listening(&team, worker);
		if (team.pids[worker] > 0)
			waitpid(team.pids[worker], NULL, 0);
	}
	return outcome;
}
