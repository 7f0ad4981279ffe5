#include "jobs/visit.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/compat.h"
#include "base/files.h"
#include "base/json_text.h"
#include "base/units.h"
#include "jobs/events.h"

enum { CHANNEL_FD = STDERR_FILENO + 1, MESSAGE_MAX_BYTES = 64 * MIB_BYTES };
/* How many scheduler commands' deadlines may pass without a message. */
enum { MAX_SILENT_COMMANDS = 10 };

enum message_kind {
	MESSAGE_OUT,
	MESSAGE_ERR,
	MESSAGE_ROW,
	MESSAGE_EVENT,
	MESSAGE_COMMIT,
	MESSAGE_END, /* with the outcome as its one byte */
};

struct header {
	uint32_t kind;
	uint32_t length;
};

/* If root has gone, there is nobody to work for. */
static void send_message(enum message_kind kind, const void *bytes, size_t length)
{
	struct header header = { kind, (uint32_t)length };
	if (!file_write_all(CHANNEL_FD, &header, sizeof header) ||
	    !file_write_all(CHANNEL_FD, bytes, length))
		_exit(OUTCOME_CANNOT_WRITE);
}

void visit_send(struct visit *visit, json_t *row)
{
	if (visit->fd < 0) {
		visit->visitor->take(visit->visitor->context, visit->holder, row);
		json_decref(row);
		return;
	}
	struct arena *a = arena_new();
	const char *text = json_to_text(a, row, JSON_COMPACT);
	send_message(MESSAGE_ROW, text, strlen(text));
	arena_free(a);
}

bool visit_commit(struct visit *visit)
{
	if (visit->fd < 0)
		return visit->visitor->commit(visit->visitor->context);
	char answer = 0;
	send_message(MESSAGE_COMMIT, "", 0);
	return read(visit->fd, &answer, 1) == 1 && answer;
}

void visit_flush(struct visit *visit)
{
	fflush(stdout);
	if (visit->fd >= 0)
		send_message(MESSAGE_OUT, "", 0);
}

static ssize_t write_stream(void *kind, const char *bytes, size_t length)
{
	length = (size_t)smaller_of((int64_t)length, MESSAGE_MAX_BYTES);
	send_message(*(const enum message_kind *)kind, bytes, length);
	return (ssize_t)length;
}

static void relay_event(void *context, const char *line)
{
	(void)context;
	send_message(MESSAGE_EVENT, line, strlen(line));
}

/* The account can read the environment of the scheduler's commands, and root's may hold secrets. */
static bool replace_environment(struct arena *a, const struct holder *holder)
{
	struct strings kept = { 0 };
	for (char **variable = environ; *variable; variable++)
		for (const char *const *start = CHILD_ARGV("PATH=", "LD_LIBRARY_PATH=", "TZ=",
		         "LANG=", "LC_", "SGE_", "PBS_", "SLURM_CONF",
		         "X509_CERT_DIR=", "X509_VOMS_DIR=", "no_proxy=", "NO_PROXY=");
		     *start; start++)
			if (string_starts_with(*variable, *start))
				strings_add(a, &kept, *variable);
	strings_add(a, &kept, arena_printf(a, "HOME=%s", holder->home ? holder->home : "/"));
	strings_add(a, &kept, arena_printf(a, "USER=%s", holder->name));
	strings_add(a, &kept, arena_printf(a, "LOGNAME=%s", holder->name));
	strings_add(a, &kept, NULL);
	environ = (char **)kept.items;
	return chdir("/") == 0;
}

/* Nothing of root's stays within reach: no descriptor, terminal or group, and not this memory. */
static bool become(struct arena *a, const struct holder *holder, int fd)
{
	static enum message_kind streams[] = { MESSAGE_OUT, MESSAGE_ERR };
	int null_fd = open("/dev/null", O_RDWR);
	for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
		dup2(null_fd, standard);
	dup2(fd, CHANNEL_FD);
	fcntl(CHANNEL_FD, F_SETFD, FD_CLOEXEC);
	compat_close_from(CHANNEL_FD + 1);
	stdout = fopencookie(&streams[0], "w", (cookie_io_functions_t){ .write = write_stream });
	stderr = fopencookie(&streams[1], "w", (cookie_io_functions_t){ .write = write_stream });
	if (!stdout || !stderr)
		_exit(OUTCOME_TRY_LATER);
	setvbuf(stderr, NULL, _IONBF, 0);
	gid_t group = holder->group_id;
	return null_fd >= 0 && setsid() >= 0 && replace_environment(a, holder) &&
	    (holder->home ? initgroups(holder->name, group) : setgroups(0, NULL)) == 0 &&
	    setresgid(group, group, group) == 0 &&
	    setresuid(holder->id, holder->id, holder->id) == 0 && prctl(PR_SET_DUMPABLE, 0) == 0;
}

static _Noreturn void work_as_account(struct visit visit, int fd)
{
	struct arena *a = visit.arena;
	struct site site = *visit.site;
	site.relay = &(struct log_relay){ event_actor(visit.site), relay_event, NULL };
	site.caller = caller_new(a);
	visit.site = &site;
	visit.diags = &(struct diags){ .arena = a };
	visit.fd = CHANNEL_FD;
	char outcome = OUTCOME_TRY_LATER;
	if (become(a, visit.holder, fd)) {
		visit.store = store_of_caller(a, &site);
		outcome = (char)visit.visitor->work(&visit);
	} else {
		diag_error(visit.diags, NOWHERE, "other-account", "cannot act as %s: %s",
		    visit.holder->name, strerror(errno));
	}
	fflush(stdout);
	diags_print(visit.diags, stderr);
	send_message(MESSAGE_END, &outcome, 1);
	_exit(EXIT_SUCCESS);
}

static bool receive(int fd, void *bytes, size_t length)
{
	return !length || recv(fd, bytes, length, MSG_WAITALL) == (ssize_t)length;
}

static void handle(
    struct arena *a, const struct visit *visit, struct header header, const char *body)
{
	const struct visitor *visitor = visit->visitor;
	struct pairs fields = { .arena = a };
	if (header.kind == MESSAGE_OUT || header.kind == MESSAGE_ERR) {
		FILE *stream = header.kind == MESSAGE_OUT ? stdout : stderr;
		fwrite(body, 1, header.length, stream);
		fflush(stream);
	} else if (header.kind == MESSAGE_ROW) {
		json_t *row = json_loads(body, 0, NULL);
		if (row)
			visitor->take(visitor->context, visit->holder, row);
		json_decref(row);
	} else if (header.kind == MESSAGE_COMMIT) {
		char answer = (char)visitor->commit(visitor->context);
		send(visit->fd, &answer, 1, MSG_NOSIGNAL);
	} else {
		const char *event = event_read(body, &fields);
		pairs_set(&fields, "user", visit->holder->name);
		if (event)
			event_log(visit->site, event, &fields);
	}
}

/* False if the other side broke off or fell silent. */
static bool listen_to(const struct visit *visit, enum outcome *outcome)
{
	struct timeval patience = { .tv_sec = visit->site->site_timeout_seconds.number *
		    MAX_SILENT_COMMANDS };
	setsockopt(visit->fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
	struct header header;
	bool is_whole = true;
	while (is_whole && receive(visit->fd, &header, sizeof header) &&
	    header.length <= MESSAGE_MAX_BYTES) {
		struct arena *a = arena_new();
		char *body = arena_alloc(a, header.length + 1);
		is_whole = receive(visit->fd, body, header.length);
		if (header.kind == MESSAGE_END)
			*outcome = (enum outcome)body[0];
		else if (is_whole)
			handle(a, visit, header, body);
		arena_free(a);
		if (header.kind == MESSAGE_END)
			return is_whole;
	}
	return false;
}

enum outcome visit_account(struct arena *a, const struct site *site, const struct holder *holder,
    const struct visitor *visitor, struct diags *d)
{
	struct visit visit = { a, d, site, store_of_caller(a, site), holder, visitor, -1 };
	if (holder->id == geteuid())
		return visitor->work(&visit);

	int ends[2] = { -1, -1 };
	fflush(stdout);
	pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
	if (pid == 0)
		work_as_account(visit, ends[1]);
	const char *why =
	    pid < 0 ? strerror(errno) : "the process that did so was stopped or stuck";
	enum outcome outcome = OUTCOME_TRY_LATER;
	visit.fd = ends[0];
	if (ends[1] >= 0)
		close(ends[1]);
	if (pid < 0 || !listen_to(&visit, &outcome)) {
		diag_error(d, NOWHERE, "other-account", "cannot go through the jobs of %s: %s",
		    holder->name, why);
		outcome = OUTCOME_TRY_LATER;
	}
	if (pid > 0) {
		kill(pid, SIGKILL);
		waitpid(pid, NULL, 0);
	}
	if (ends[0] >= 0)
		close(ends[0]);
	return outcome;
}
