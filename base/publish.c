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

static bool write_file(struct arena *a, const char *path, const char *contents)
{
	struct stat old;
	char resolved[PATH_MAX];
	bool exists = stat(path, &old) == 0;
	if (exists && !S_ISREG(old.st_mode))
		return write_in_place(path, contents);
	mode_t mask = umask(0);
	umask(mask);
	return file_replace_with_mode(a, realpath(path, resolved) ? resolved : path, contents,
	    exists ? old.st_mode & ACCESSPERMS : DEFFILEMODE & ~mask);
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
