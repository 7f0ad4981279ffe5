#include "base/compat.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"

/* Old headers lack these, whose numbers all architectures share. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

enum { MEMFD_CLOSE_ON_EXEC = 1 };

void compat_close_from(int lowest_fd)
{
	if (syscall(SYS_close_range, lowest_fd, ~0U, 0) == 0)
		return;
	DIR *open_fds = opendir("/proc/self/fd");
	if (!open_fds) {
		for (int fd = lowest_fd; fd < getdtablesize(); fd++)
			close(fd);
		return;
	}
	for (const struct dirent *entry; (entry = readdir(open_fds));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);
		if (fd >= lowest_fd && fd != dirfd(open_fds))
			close(fd);
	}
	closedir(open_fds);
}

const char *compat_signal_name(int number)
{
#define NAMED(name) [SIG##name] = #name
	static const char *const names[] = { NAMED(HUP), NAMED(INT), NAMED(QUIT), NAMED(ILL),
		NAMED(TRAP), NAMED(ABRT), NAMED(BUS), NAMED(FPE), NAMED(KILL), NAMED(USR1),
		NAMED(SEGV), NAMED(USR2), NAMED(PIPE), NAMED(ALRM), NAMED(TERM), NAMED(STKFLT),
		NAMED(CHLD), NAMED(CONT), NAMED(STOP), NAMED(TSTP), NAMED(TTIN), NAMED(TTOU),
		NAMED(URG), NAMED(XCPU), NAMED(XFSZ), NAMED(VTALRM), NAMED(PROF), NAMED(WINCH),
		NAMED(POLL), NAMED(PWR), NAMED(SYS) };
#undef NAMED
	return number > 0 && (size_t)number < COUNT_OF(names) ? names[number] : NULL;
}

int compat_anonymous_file(void)
{
	/* The first is in memory too. */
	static const char *const directories[] = { "/dev/shm", "/tmp" };
	int fd = -1;
#ifdef __NR_memfd_create
	fd = (int)syscall(__NR_memfd_create, "cebatch", MEMFD_CLOSE_ON_EXEC);
#endif
	for (size_t i = 0; fd < 0 && i < COUNT_OF(directories); i++) {
		char path[sizeof "/dev/shm/cebatch.XXXXXX"];
		snprintf(path, sizeof path, "%s/cebatch.XXXXXX", directories[i]);
		fd = mkostemp(path, O_CLOEXEC);
		if (fd >= 0)
			unlink(path);
	}
	return fd;
}

void compat_fill_randomly(void *bytes, size_t length)
{
#ifdef __NR_getrandom
	if (TEMP_FAILURE_RETRY(syscall(__NR_getrandom, bytes, length, 0)) == (long)length)
		return;
#endif
	FILE *source = fopen("/dev/urandom", "re");
	if (!source)
		return;
	setvbuf(source, NULL, _IONBF, 0);
	size_t got = fread(bytes, 1, length, source);
	(void)got;
	fclose(source);
}

void compat_wipe(void *bytes, size_t length)
{
	memset(bytes, 0, length);
	__asm__ volatile("" : : "r"(bytes) : "memory"); /* so that the compiler keeps the memset */
}

int compat_open_process(pid_t pid)
{
	return (int)syscall(SYS_pidfd_open, pid, 0);
}
