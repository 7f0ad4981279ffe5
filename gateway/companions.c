#include "gateway/companions.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/compat.h"
#include "base/files.h"
#include "base/units.h"

enum { CHECK_MS = 1000 };

static bool is_alive(const char *pid_file)
{
	struct arena *a = arena_new();
	const char *text = pid_file ? file_read(a, pid_file, KIB_BYTES, NULL) : NULL;
	int64_t pid;
	bool lives = text && parse_integer(string_trim(a, text), &pid) && pid > 0 &&
	    pid <= INT32_MAX && (kill((pid_t)pid, 0) == 0 || errno == EPERM);
	arena_free(a);
	return lives;
}

static _Noreturn void become(const char *program, const struct site *site)
{
	/* BUpdaterSGE runs qstat with the environment that it is given. */
	if (site->sge_root.text)
		setenv("SGE_ROOT", site->sge_root.text, true);
	if (site->sge_cell.text)
		setenv("SGE_CELL", site->sge_cell.text, true);
	int null_fd = open("/dev/null", O_RDWR);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null_fd, fd);
	compat_close_from(STDERR_FILENO + 1);
	signal(SIGPIPE, SIG_DFL);
	/* No session of its own: BUpdaterSGE exits unless ps -d, which hides leaders, lists it. */
	setpgid(0, 0);
	execl(program, program, (char *)NULL);
	_exit(127);
}

void companion_check(struct companion *companion, const struct site *site)
{
	int status = 0;
	if (companion->pid > 0 && waitpid(companion->pid, &status, WNOHANG) != 0) {
		companion->pid = 0;
		if (status == 0 && !companion->pid_file)
			companion->program = NULL; /* it has detached, and cannot be followed */
	}
	if (!companion->program || companion->pid > 0 || monotonic_ms() < companion->next_check_ms)
		return;
	companion->next_check_ms = monotonic_ms() + CHECK_MS;
	if (is_alive(companion->pid_file))
		return;
	companion->next_check_ms = monotonic_ms() + site->gateway_restart_seconds.number * 1000;
	companion->pid = fork();
	if (companion->pid == 0)
		become(companion->program, site);
}
