#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/units.h"

enum { COPY_BYTES = 64 * 1024, LOCK_POLL_MS = 10, PRIVATE_MODE = S_IRUSR | S_IWUSR };

static void close_keeping_errno(int fd)
{
	int cause = errno;
	close(fd);
	errno = cause;
}

static char *read_all(
    struct arena *a, int fd, size_t likely_bytes, size_t max_bytes, size_t *length)
{
	struct text contents = { .arena = a };
	text_reserve(&contents, likely_bytes <= max_bytes ? likely_bytes : 0);
	text_add(&contents, "");
	for (;;) {
		char piece[COPY_BYTES];
		ssize_t got = read(fd, piece, sizeof piece);
		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return NULL;
		if (got == 0)
			break;
		if (contents.length + (size_t)got > max_bytes) {
			errno = EFBIG;
			return NULL;
		}
		text_add_bytes(&contents, piece, (size_t)got);
	}
	if (length)
		*length = contents.length;
	return contents.data;
}

char *file_read_descriptor(struct arena *a, int fd, size_t max_bytes, size_t *length)
{
	return read_all(a, fd, 0, max_bytes, length);
}

char *file_read(struct arena *a, const char *path, size_t max_bytes, size_t *length)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	char *contents = file_read_descriptor(a, fd, max_bytes, length);
	close_keeping_errno(fd);
	return contents;
}

char *file_read_owned(struct arena *a, const char *path, uid_t owner, size_t max_bytes)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0)
		return NULL;
	struct stat info;
	char *contents = NULL;
	if (fstat(fd, &info) == 0 && info.st_uid == owner)
		contents = read_all(a, fd, (size_t)info.st_size, max_bytes, NULL);
	else
		errno = EPERM;
	close_keeping_errno(fd);
	return contents;
}

bool file_write_all(int fd, const void *data, size_t length)
{
	for (const char *rest = data; length;) {
		ssize_t written = write(fd, rest, length);
		if (written < 0 && errno == EINTR)
			continue;
		if (written < 0)
			return false;
		rest += written;
		length -= (size_t)written;
	}
	return true;
}

/* Closes a temporary file and gives it its real name, or removes it if anything went wrong. */
static bool finish_temporary(int fd, bool is_complete, const char *temporary, const char *path)
{
	int cause = errno;
	/* NFS reports a full disk only on closing. */
	if (close(fd) == 0 && is_complete && rename(temporary, path) == 0)
		return true;
	cause = is_complete ? errno : cause;
	unlink(temporary);
	errno = cause;
	return false;
}

static char *temporary_beside(struct arena *a, const char *path)
{
	return arena_printf(a, "%s/" FILE_TEMPORARY_PREFIX "XXXXXX", path_directory(a, path));
}

bool file_replace_with_mode(struct arena *a, const char *path, const char *contents, mode_t mode)
{
	char *temporary = temporary_beside(a, path);
	int fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return false;
	bool is_complete = file_write_all(fd, contents, strlen(contents)) &&
	    (mode == PRIVATE_MODE || fchmod(fd, mode) == 0);
	return finish_temporary(fd, is_complete, temporary, path);
}

bool file_replace(struct arena *a, const char *path, const char *contents)
{
	return file_replace_with_mode(a, path, contents, PRIVATE_MODE);
}

static bool copy_bytes(int from_fd, int to_fd)
{
	for (;;) {
		char piece[COPY_BYTES];
		ssize_t got = read(from_fd, piece, sizeof piece);
		if (got <= 0)
			return got == 0;
		if (!file_write_all(to_fd, piece, (size_t)got))
			return false;
	}
}

bool file_copy(struct arena *a, const char *from, const char *to, mode_t mode_mask)
{
	/* O_NONBLOCK, or a named pipe would hang us before we could refuse it. */
	int from_fd = open(from, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (from_fd < 0)
		return false;

	bool ok = false;
	struct stat original;
	if (fstat(from_fd, &original) != 0)
		goto out;
	if (!S_ISREG(original.st_mode)) {
		errno = S_ISDIR(original.st_mode) ? EISDIR : EINVAL;
		goto out;
	}
	char *temporary = temporary_beside(a, to);
	int to_fd = mkostemp(temporary, O_CLOEXEC);
	if (to_fd < 0)
		goto out;
	ok = copy_bytes(from_fd, to_fd) &&
	    fchmod(to_fd, (original.st_mode | S_IRUSR) & mode_mask) == 0;
	ok = finish_temporary(to_fd, ok, temporary, to);
out:
	close_keeping_errno(from_fd);
	return ok;
}

static bool copy_entry(struct arena *a, const char *from, const char *to)
{
	struct stat original;
	if (lstat(from, &original) != 0)
		return false;
	if (S_ISDIR(original.st_mode) || S_ISREG(original.st_mode))
		return file_copy_tree(a, from, to);
	if (!S_ISLNK(original.st_mode))
		return true;
	const char *target = file_read_link(a, from);
	return target && (unlink(to) == 0 || errno == ENOENT) && symlink(target, to) == 0;
}

bool file_copy_tree(struct arena *a, const char *from, const char *to)
{
	struct stat original;
	if (stat(from, &original) != 0)
		return false;
	if (!S_ISDIR(original.st_mode))
		return file_copy(a, from, to, ACCESSPERMS);

	struct strings names = { 0 };
	bool ok = directory_list(a, from, &names) &&
	    directory_make(a, to, (original.st_mode | S_IRWXU) & ACCESSPERMS);
	FOR_EACH (name, &names)
		ok = ok && copy_entry(a, path_join(a, from, *name), path_join(a, to, *name));
	return ok;
}

/* By descriptor, since a job's tree may be deeper than a path can be long. */
static bool remove_at(int parent_fd, const char *name)
{
	struct stat info;
	if (fstatat(parent_fd, name, &info, AT_SYMLINK_NOFOLLOW) != 0)
		return errno == ENOENT;
	if (!S_ISDIR(info.st_mode))
		return unlinkat(parent_fd, name, 0) == 0 || errno == ENOENT;
	if ((info.st_mode & S_IRWXU) != S_IRWXU && fchmodat(parent_fd, name, S_IRWXU, 0) != 0)
		return false;

	int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return errno == ENOENT;
	DIR *directory = fdopendir(fd);
	if (!directory) {
		close_keeping_errno(fd);
		return false;
	}
	bool ok = true;
	for (const struct dirent *entry; ok && (entry = readdir(directory));)
		if (!string_equals(entry->d_name, ".") && !string_equals(entry->d_name, ".."))
			ok = remove_at(fd, entry->d_name);
	int cause = errno;
	closedir(directory);
	errno = cause;
	return ok && (unlinkat(parent_fd, name, AT_REMOVEDIR) == 0 || errno == ENOENT);
}

bool file_remove_tree(const char *path)
{
	return remove_at(AT_FDCWD, path);
}

bool file_is_same(const char *left, const char *right)
{
	struct stat one;
	struct stat other;
	return stat(left, &one) == 0 && stat(right, &other) == 0 && one.st_dev == other.st_dev &&
	    one.st_ino == other.st_ino;
}

bool file_exists(const char *path)
{
	struct stat info;
	return lstat(path, &info) == 0;
}

int64_t file_changed_epoch_s(const char *path)
{
	struct stat info;
	return lstat(path, &info) == 0 ? info.st_mtime : 0;
}

const char *file_read_link(struct arena *a, const char *path)
{
	char target[PATH_MAX];
	ssize_t length = readlink(path, target, sizeof target);
	return length < 0 ? NULL : arena_strndup(a, target, (size_t)length);
}

int file_lock(const char *path, int64_t wait_ms)
{
	int64_t deadline_ms = monotonic_ms() + wait_ms;
	for (;;) {
		int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, PRIVATE_MODE);
		if (fd < 0)
			return -1;

		struct stat locked;
		bool is_ours = flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &locked) == 0;
		if (is_ours && locked.st_nlink > 0)
			return fd;
		close_keeping_errno(fd);
		if (is_ours)
			continue; /* its last holder removed the file; lock the next one */
		if (errno != EWOULDBLOCK || monotonic_ms() >= deadline_ms)
			return -1;
		sleep_ms(LOCK_POLL_MS);
	}
}

bool directory_make(struct arena *a, const char *path, mode_t mode)
{
	if (mkdir(path, mode) == 0 || errno == EEXIST)
		return true;
	const char *parent = path_directory(a, path);
	if (errno != ENOENT || string_equals(parent, path) || !directory_make(a, parent, mode))
		return false;
	return mkdir(path, mode) == 0 || errno == EEXIST;
}

bool directory_list(struct arena *a, const char *path, struct strings *names)
{
	struct dirent **entries;
	int count = scandir(path, &entries, NULL, alphasort);
	if (count < 0)
		return false;
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		if (!string_equals(name, ".") && !string_equals(name, ".."))
			strings_add(a, names, arena_strdup(a, name));
		free(entries[i]);
	}
	free(entries);
	return true;
}

struct strings paths_matching(struct arena *a, const char *pattern)
{
	struct strings paths = { 0 };
	glob_t matches;
	if (glob(pattern, 0, NULL, &matches) != 0)
		return paths;
	for (size_t i = 0; i < matches.gl_pathc; i++)
		strings_add(a, &paths, arena_strdup(a, matches.gl_pathv[i]));
	globfree(&matches);
	return paths;
}

const char *path_as_pattern(struct arena *a, const char *path)
{
	struct text pattern = { .arena = a };
	for (; *path; path++) {
		if (strchr("*?[\\", *path))
			text_add_char(&pattern, '\\');
		text_add_char(&pattern, *path);
	}
	return text_string(&pattern);
}

const char *path_join(struct arena *a, const char *directory, const char *name)
{
	return arena_printf(
	    a, "%s%s%s", directory, string_ends_with(directory, "/") ? "" : "/", name);
}

const char *path_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

const char *path_directory(struct arena *a, const char *path)
{
	const char *slash = strrchr(path, '/');
	if (!slash)
		return ".";
	return slash == path ? "/" : arena_strndup(a, path, (size_t)(slash - path));
}

const char *path_absolute(struct arena *a, const char *path)
{
	char directory[PATH_MAX];
	if (*path == '/' || !getcwd(directory, sizeof directory))
		return path;
	while (string_starts_with(path, "./"))
		path += 2;
	return string_equals(path, ".") ? arena_strdup(a, directory)
	                                : path_join(a, directory, path);
}
