#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/compat.h"
#include "base/files.h"
#include "base/units.h"

enum {
	OUTPUT_MAX_BYTES = 512 * 1024 * 1024,
	QUOTED_MAX_BYTES = 1000,
	PIECE_BYTES = 64 * 1024,
	EXIT_POLL_MS = 5, /* only on kernels without pidfds */
	ALARM_MARGIN_S = 1,
};

enum { READ_END, WRITE_END };
enum { WATCH_OUT, WATCH_ERR, WATCH_EXIT, WATCH_COUNT };

struct running {
	const struct child *child;
	pid_t pid;
	struct pollfd watched[WATCH_COUNT];
	struct text streams[2];
	bool is_unwanted;
};

static void close_if_open(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static char **build_environment(struct arena *a, const struct child *child)
{
	struct strings variables = { 0 };
	struct strings replaced = { 0 };
	for (const char *const *setting = child->settings; setting && *setting; setting++) {
		strings_add(a, &variables, *setting);
		strings_add(a, &replaced, arena_strndup(a, *setting, strcspn(*setting, "=") + 1));
	}
	for (size_t i = 0; i < COUNT_OF(child->hidden_prefixes); i++)
		if (child->hidden_prefixes[i])
			strings_add(a, &replaced, child->hidden_prefixes[i]);

	for (char **variable = environ; *variable; variable++) {
		bool is_passed = true;
		FOR_EACH (prefix, &replaced)
			is_passed = is_passed && !string_starts_with(*variable, *prefix);
		if (is_passed)
			strings_add(a, &variables, *variable);
	}
	strings_add(a, &variables, NULL);
	return (char **)variables.items;
}

/* A file, not a pipe: qsub must never read half a script because we died. */
static int open_input(const char *input)
{
	int fd = compat_anonymous_file();
	if (fd >= 0 && input &&
	    (!file_write_all(fd, input, strlen(input)) || lseek(fd, 0, SEEK_SET) != 0))
		close_if_open(&fd);
	return fd;
}

static _Noreturn void become(const struct child *child, const char *program, char **environment,
    const int standard_fds[3], int failure_fd)
{
	sigset_t none;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGALRM, SIG_DFL);
	signal(SIGPIPE, SIG_DFL);
	setpgid(0, 0);
	alarm((unsigned)child->timeout_s + ALARM_MARGIN_S);
	for (int fd = 0; fd < 3; fd++)
		dup2(standard_fds[fd], fd);
	if (child->inherited_fd > STDERR_FILENO)
		fcntl(child->inherited_fd, F_SETFD, 0);

	if (!child->directory || chdir(child->directory) == 0)
		execvpe(program, (char *const *)child->argv, environment);
	int cause = errno;
	file_write_all(failure_fd, &cause, sizeof cause);
	_exit(127);
}

/* fork takes longer the more memory we hold, and posix_spawn cannot set the alarm. */
static pid_t spawn(const struct child *child, const char *program, char **environment,
    const int standard_fds[3], int failure_fd)
{
	pid_t pid = vfork(); /* NOLINT: `become` makes only system calls */
	if (pid == 0)
		become(child, program, environment, standard_fds, failure_fd); /* NOLINT */
	return pid;
}

/* Returns 0 or the errno that kept the program from starting. */
static int start(struct arena *a, struct running *run, const char *program)
{
	int out[2] = { -1, -1 };
	int err[2] = { -1, -1 };
	int failure[2] = { -1, -1 };
	int cause = 0;
	char **environment = build_environment(a, run->child);
	int input_fd = open_input(run->child->input);
	if (input_fd < 0 || pipe2(out, O_CLOEXEC) != 0 || pipe2(err, O_CLOEXEC) != 0 ||
	    pipe2(failure, O_CLOEXEC) != 0) {
		cause = errno;
		goto out;
	}

	run->pid = spawn(run->child, program, environment,
	    (int[]){ input_fd, out[WRITE_END], err[WRITE_END] }, failure[WRITE_END]);
	if (run->pid < 0) {
		cause = errno;
		goto out;
	}
	close_if_open(&failure[WRITE_END]);
	if (read(failure[READ_END], &cause, sizeof cause) > 0)
		waitpid(run->pid, NULL, 0);
	else
		run->watched[WATCH_EXIT].fd = compat_open_process(run->pid);
out:
	run->watched[WATCH_OUT].fd = out[READ_END];
	run->watched[WATCH_ERR].fd = err[READ_END];
	close_if_open(&input_fd);
	close_if_open(&out[WRITE_END]);
	close_if_open(&err[WRITE_END]);
	close_if_open(&failure[READ_END]);
	close_if_open(&failure[WRITE_END]);
	return cause;
}

/* Returns false if nothing came within `wait_ms`. */
static bool read_streams(struct running *run, int64_t wait_ms)
{
	if (poll(run->watched, WATCH_COUNT, (int)smaller_of(wait_ms, INT32_MAX)) <= 0)
		return false;

	bool got_any = false;
	for (int stream = WATCH_OUT; stream <= WATCH_ERR; stream++) {
		if (!run->watched[stream].revents)
			continue;
		char piece[PIECE_BYTES];
		ssize_t got = read(run->watched[stream].fd, piece, sizeof piece);
		got_any = got_any || got > 0;
		if (got <= 0)
			close_if_open(&run->watched[stream].fd);
		else if (stream == WATCH_OUT && run->child->consume)
			run->is_unwanted |=
			    !run->child->consume(run->child->consumer, piece, (size_t)got);
		else
			text_add_bytes(&run->streams[stream], piece, (size_t)got);
		run->is_unwanted |= run->streams[stream].length > OUTPUT_MAX_BYTES;
	}
	return got_any;
}

/* The end of the process counts, not that of its output, which a daemon it left may hold open. */
static enum child_end await_end(struct running *run, int *status)
{
	int64_t deadline_ms = monotonic_ms() + run->child->timeout_s * 1000;
	while (waitpid(run->pid, status, WNOHANG) == 0) {
		int64_t left_ms = deadline_ms - monotonic_ms();
		if (left_ms <= 0 || run->is_unwanted) {
			kill(-run->pid, SIGKILL);
			waitpid(run->pid, status, 0);
			return run->is_unwanted ? CHILD_KILLED : CHILD_TIMED_OUT;
		}
		read_streams(run, run->watched[WATCH_EXIT].fd < 0 ? EXIT_POLL_MS : left_ms);
	}
	while (!run->is_unwanted && monotonic_ms() < deadline_ms && read_streams(run, 0))
		continue;
	return WIFEXITED(*status) && !run->is_unwanted ? CHILD_EXITED : CHILD_KILLED;
}

static const char *describe(
    struct arena *a, const struct child *child, const struct child_result *result)
{
	struct text words = { .arena = a };
	if (result->end == CHILD_TIMED_OUT)
		text_printf(&words, "%s did not finish within %" PRId64 " s", child->argv[0],
		    child->timeout_s);
	else if (result->end == CHILD_KILLED)
		text_printf(&words, "%s was killed", child->argv[0]);
	else
		text_printf(&words, "%s exited with %d", child->argv[0], result->exit_code);

	const char *said = string_one_line(a,
	    arena_printf(
	        a, "%.*s\n%.*s", QUOTED_MAX_BYTES, result->err, QUOTED_MAX_BYTES, result->out));
	if (*said)
		text_add_item(&words, ": ", said);
	return text_string(&words);
}

struct child_result child_run(struct arena *a, const struct child *child)
{
	struct running run = {
		.child = child,
		.watched = { { -1, POLLIN, 0 }, { -1, POLLIN, 0 }, { -1, POLLIN, 0 } },
		.streams = { { .arena = a }, { .arena = a } },
	};
	struct child_result result = { CHILD_NOT_STARTED, -1, "", "", NULL };
	const char *program =
	    child->bin_dir ? path_join(a, child->bin_dir, child->argv[0]) : child->argv[0];

	int cause = start(a, &run, program);
	if (cause) {
		result.words = arena_printf(a, "cannot run %s: %s", program, strerror(cause));
	} else {
		int status = -1;
		result.end = await_end(&run, &status);
		result.exit_code = result.end == CHILD_EXITED ? WEXITSTATUS(status) : -1;
		result.out = text_string(&run.streams[WATCH_OUT]);
		result.err = text_string(&run.streams[WATCH_ERR]);
		result.words = describe(a, child, &result);
	}
	for (int i = 0; i < WATCH_COUNT; i++)
		close_if_open(&run.watched[i].fd);
	return result;
}

bool child_said(const struct child_result *result, const char *text)
{
	return strstr(result->out, text) || strstr(result->err, text);
}
