#include "backends/local/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backends/common/commands.h"
#include "backends/local/render.h"
#include "base/files.h"
#include "base/units.h"
#include "store/result.h"

enum { COMMAND_LINE_MAX_BYTES = 64 * 1024 };

static const char *job_file(struct arena *a, const struct record *record, const char *name)
{
	return path_join(a, record->job_dir, name);
}

/* The key's lock and `exec_fd` close on exec, so whoever waits for them finds the script running.
 */
static _Noreturn void become_job(struct arena *a, const struct record *record, int exec_fd)
{
	/* As on a node, the job does not get the submitter's environment. */
	struct strings environment = { 0 };
	for (char **variable = environ; *variable; variable++)
		for (const char *const *kept = CHILD_ARGV(
		         "PATH=", "HOME=", "USER=", "LOGNAME=", "TMPDIR=", "X509_CERT_DIR=");
		     *kept; kept++)
			if (string_starts_with(*variable, *kept))
				strings_add(a, &environment, *variable);
	strings_add(a, &environment, "CEBATCH_SUBMITTER=cebatch");
	strings_add(a, &environment, NULL);

	sigset_t none;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	int null_fd = open("/dev/null", O_RDWR);
	for (int fd = 0; fd < 3; fd++)
		dup2(null_fd, fd);
	for (int fd = 3; fd < getdtablesize() && fd < FD_SETSIZE; fd++)
		fcntl(fd, F_SETFD, FD_CLOEXEC);
	if (setsid() >= 0 && chdir("/") == 0 &&
	    symlink(format_integer(a, getpid()), job_file(a, record, "pid")) == 0)
		execve("/bin/sh",
		    (char *const *)CHILD_ARGV("/bin/sh", job_file(a, record, "script")),
		    (char *const *)environment.items);
	int cause = errno;
	file_write_all(exec_fd, &cause, sizeof cause);
	_exit(EXIT_FAILURE);
}

static bool start(struct arena *a, struct record *record)
{
	int exec_pipe[2];
	if (pipe2(exec_pipe, O_CLOEXEC) != 0)
		return false;
	/* Twice, so that the job is nobody's child to wait for. */
	pid_t middle = fork();
	if (middle == 0) {
		if (fork() == 0)
			become_job(a, record, exec_pipe[1]);
		_exit(EXIT_SUCCESS);
	}
	int cause = EAGAIN;
	close(exec_pipe[1]);
	bool has_failed = read(exec_pipe[0], &cause, sizeof cause) > 0;
	close(exec_pipe[0]);
	if (middle > 0)
		waitpid(middle, NULL, 0);
	record->native_id = has_failed ? NULL : file_read_link(a, job_file(a, record, "pid"));
	errno = cause;
	return record->native_id != NULL;
}

enum outcome local_submit(struct arena *a, const struct submit_call *submit_call, struct diags *d)
{
	struct record *record = submit_call->record;
	if (directory_make(a, record->job_dir, S_IRWXU) &&
	    file_replace(a, job_file(a, record, "script"), submit_call->submission->text) &&
	    (!submit_call->prepared->starts_held ||
	        file_replace(a, job_file(a, record, LOCAL_HOLD_FILE), "")) &&
	    start(a, record))
		return OUTCOME_OK;
	diag_error(d, NOWHERE, "scheduler-unavailable", "cannot start the job in %s: %s",
	    record->job_dir, strerror(errno));
	return OUTCOME_TRY_LATER;
}

enum search local_find(struct arena *a, const struct site *site, struct record *record,
    struct name_set *tag_lists, struct diags *d)
{
	(void)site, (void)tag_lists, (void)d;
	record->native_id = file_read_link(a, job_file(a, record, "pid"));
	return record->native_id ? SEARCH_FOUND : SEARCH_ABSENT;
}

/* In the middle of execve a process has no command line, like a zombie or a kernel thread. */
static bool is_starting(struct arena *a, int64_t pid)
{
	const char *path = arena_printf(a, "/proc/%" PRId64 "/stat", pid);
	const char *fields = file_read(a, path, COMMAND_LINE_MAX_BYTES, NULL);
	const char *name_end = fields ? strrchr(fields, ')') : NULL;
	return name_end && !string_starts_with(name_end, ") Z") && getsid((pid_t)pid) == pid;
}

/* The number may have gone to another process since. */
static bool is_alive(struct arena *a, const struct record *record)
{
	int64_t pid;
	size_t length = 0;
	if (!record->key || !parse_integer(record->native_id, &pid))
		return false;
	const char *command_line = file_read(
	    a, arena_printf(a, "/proc/%" PRId64 "/cmdline", pid), COMMAND_LINE_MAX_BYTES, &length);
	if (command_line && !length)
		return is_starting(a, pid);
	return command_line && strlen(command_line) < length &&
	    string_equals(command_line + strlen(command_line) + 1, job_file(a, record, "script"));
}

void local_query(struct arena *a, const struct site *site, const struct status_queries *queries)
{
	(void)site;
	FOR_EACH (entry, queries) {
		const struct record *record = (*entry)->record;
		if (!is_alive(a, record))
			continue;
		bool is_held = file_exists(job_file(a, record, LOCAL_HOLD_FILE));
		for (int64_t task = 0; task < record_task_total(record); task++) {
			struct task_report report = { .task = task,
				.status.state = is_held ? STATE_HELD : STATE_PENDING };
			if (file_exists(task_file(a, record, task, "started")))
				report.status.state = STATE_RUNNING;
			report.is_guess = true; /* the task may be starting */
			VECTOR_PUSH(a, &(*entry)->reports, report);
		}
	}
}

enum outcome local_control(struct arena *a, const struct site *site, const struct record *record,
    enum action action, struct diags *d)
{
	(void)site;
	const char *hold_file = job_file(a, record, LOCAL_HOLD_FILE);
	int64_t pid = 0;
	bool ok = true;
	if (action == ACTION_HOLD)
		ok = file_replace(a, hold_file, "");
	else if (action == ACTION_RELEASE)
		ok = file_remove_tree(hold_file);
	else if (is_alive(a, record) && parse_integer(record->native_id, &pid) && pid > 1)
		ok = kill((pid_t)-pid, SIGTERM) == 0 || errno == ESRCH;
	if (!ok)
		diag_error(
		    d, NOWHERE, "scheduler-refused", "cannot change the job: %s", strerror(errno));
	return ok ? OUTCOME_OK : OUTCOME_REFUSED;
}
