#include "base/publish.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

static bool write_in_place(const char *path, const char *contents)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	bool is_written = file_write_all(fd, contents, strlen(contents));
	return close(fd) == 0 && is_written;
}

/* file_replace makes private files, so it writes a draft that is opened up before it is renamed. */
static bool replace(struct arena *a, const char *path, mode_t mode, const char *contents)
{
	char resolved[PATH_MAX];
	const char *target = realpath(path, resolved) ? resolved : path;
	const char *draft = arena_printf(a, "%s.draft", target);
	return file_replace(a, draft, contents) && chmod(draft, mode) == 0 &&
	    rename(draft, target) == 0;
}

static bool write_file(struct arena *a, const char *path, const char *contents)
{
	struct stat old;
	if (stat(path, &old) == 0)
		return S_ISREG(old.st_mode) ? replace(a, path, old.st_mode & ACCESSPERMS, contents)
		                            : write_in_place(path, contents);
	mode_t mask = umask(0);
	umask(mask);
	return replace(a, path, DEFFILEMODE & ~mask, contents);
}

enum outcome publish(
    struct arena *a, const char *path, const char *contents, bool is_dry_run, struct diags *d)
{
	if (string_equals(path, "-")) {
		fputs(contents, stdout);
	} else if (is_dry_run) {
		diag_note(d, NOWHERE, "not-written", "would write %zu bytes to %s",
		    strlen(contents), path);
	} else if (!write_file(a, path, contents)) {
		diag_error(d, NOWHERE, "unwritable", "cannot write %s: %s", path, strerror(errno));
		return OUTCOME_CANNOT_WRITE;
	}
	return OUTCOME_OK;
}
