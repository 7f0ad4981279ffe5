/* Files and directories. Failure is false, NULL or -1, with errno set. */
#pragma once

#include <sys/types.h>

#include "base/text.h"

/* How the names of files that are still being written start. */
#define FILE_TEMPORARY_PREFIX ".new-"

/* The contents with a NUL added; EFBIG past `max_bytes`. `length` may be NULL. */
char *file_read(struct arena *a, const char *path, size_t max_bytes, size_t *length);
/* The same, but EPERM for a file of another account and ELOOP for a link. */
char *file_read_owned(struct arena *a, const char *path, uid_t owner, size_t max_bytes);
char *file_read_descriptor(struct arena *a, int fd, size_t max_bytes, size_t *length);
bool file_write_all(int fd, const void *data, size_t length);

/* Readers see the old contents or the new, never a part. The file is private to its owner. */
bool file_replace(struct arena *a, const char *path, const char *contents);
bool file_replace_with_mode(struct arena *a, const char *path, const char *contents, mode_t mode);
/* Copies a regular file. The copy has the permissions of the original that `mode_mask` allows. */
bool file_copy(struct arena *a, const char *from, const char *to, mode_t mode_mask);
/* Copies a file, or a directory with its files and links. Pipes and sockets in it are left out. */
bool file_copy_tree(struct arena *a, const char *from, const char *to);
/* Follows no links, and opens read-only directories. A path that is already gone is no failure. */
bool file_remove_tree(const char *path);
bool file_exists(const char *path);
/* Whether both paths lead to one file or directory. */
bool file_is_same(const char *left, const char *right);
/* When the file, or the link itself, last changed; 0 if it cannot be seen. */
int64_t file_changed_epoch_s(const char *path);
const char *file_read_link(struct arena *a, const char *path);

/*
 * Opens `path`, creating it, and locks it; EWOULDBLOCK after `wait_ms`. The lock lasts until every
 * copy of the descriptor is closed, those of child processes too.
 */
int file_lock(const char *path, int64_t wait_ms);

/* Creates the directory and its missing parents. */
bool directory_make(struct arena *a, const char *path, mode_t mode);
/* Sorted names, without "." and "..". */
bool directory_list(struct arena *a, const char *path, struct strings *names);
/* Sorted paths that match a shell pattern; none is no failure. */
struct strings paths_matching(struct arena *a, const char *pattern);
/* The path as a pattern that matches only itself. */
const char *path_as_pattern(struct arena *a, const char *path);

const char *path_join(struct arena *a, const char *directory, const char *name);
const char *path_base_name(const char *path);
const char *path_directory(struct arena *a, const char *path);
/* Against the working directory; links are left as they are. */
const char *path_absolute(struct arena *a, const char *path);
