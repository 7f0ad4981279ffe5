#include "store/admin_dir.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

enum { LOCK_WAIT_MS = 30000, OPEN_DIRECTORY_MODE = 0755, OPEN_FILE_MODE = 0644 };

const char *admin_path(struct arena *a, const struct site *site, const char *name)
{
	return path_join(a, site->site_admin_dir.text, name);
}

static bool report_failure(struct diags *d, const char *verb, const char *path)
{
	return diag_error(d, NOWHERE, "admin-dir", "cannot %s %s: %s", verb, path, strerror(errno));
}

static bool report_controlled(struct diags *d, const char *path)
{
	diag_error(d, NOWHERE, "admin-dir", "an account other than root can change %s", path);
	diag_hint(d, "site.admin_dir and its files must be root's, with the modes 0755 and 0644");
	return false;
}

/* A link that leads nowhere is not the absence of a file. */
static bool check_path(const char *path, bool *exists, struct diags *d)
{
	struct stat own;
	struct stat target;
	*exists = lstat(path, &own) == 0;
	if (!*exists)
		return errno == ENOENT || report_failure(d, "read", path);
	if (stat(path, &target) != 0)
		return report_failure(d, "read", path);
	return (own.st_uid == 0 && target.st_uid == 0 && !(target.st_mode & (S_IWGRP | S_IWOTH))) ||
	    report_controlled(d, path);
}

/* Whoever can rename a directory further up can lift every ban. */
static bool check_ancestors(struct arena *a, const char *path, struct diags *d)
{
	for (const char *above; !string_equals(above = path_directory(a, path), path);
	     path = above) {
		struct stat info;
		if (stat(above, &info) != 0)
			continue;
		bool is_open = info.st_mode & (info.st_gid != 0 ? S_IWGRP | S_IWOTH : S_IWOTH);
		if (info.st_uid != 0 || (is_open && !(info.st_mode & S_ISVTX)))
			return report_controlled(d, above);
	}
	return true;
}

bool admin_check(struct arena *a, const struct site *site, const char *name, struct diags *d)
{
	const char *directory = site->site_admin_dir.text;
	bool exists;
	if (!check_path(directory, &exists, d))
		return false;
	return !exists ||
	    (check_ancestors(a, directory, d) && check_path(admin_path(a, site, name), &exists, d));
}

bool admin_prepare(struct arena *a, const struct site *site, const char *name, struct diags *d)
{
	const char *directory = site->site_admin_dir.text;
	if (geteuid() != 0)
		return diag_error(
		    d, NOWHERE, "admin-dir", "only root can change %s", admin_path(a, site, name));
	/* Every account that submits must be able to read the bans, whatever root's umask is. */
	mode_t usual = umask(0);
	bool is_made = directory_make(a, directory, OPEN_DIRECTORY_MODE);
	umask(usual);
	return is_made ? admin_check(a, site, name, d) : report_failure(d, "create", directory);
}

bool admin_file_read(struct arena *a, const struct site *site, const struct admin_file *file,
    struct admin_lines *lines, struct diags *d)
{
	if (!admin_check(a, site, file->name, d))
		return false;
	const char *path = admin_path(a, site, file->name);
	const struct source *src = source_read(a, path);
	if (!src)
		return errno == ENOENT || report_failure(d, "read", path);
	if (strlen(src->text) != src->length)
		return diag_error(d, NOWHERE, "admin-dir", "%s is no text file", path);
	for (char *rest = arena_strdup(a, src->text); rest && *rest;) {
		struct admin_line line = { strsep(&rest, "\n"), { .arena = a } };
		const char *problem = pairs_read(&line.fields, line.text);
		if (!problem && line.fields.count)
			problem = file->check(&line.fields);
		if (problem)
			return diag_error(d, NOWHERE, "admin-dir", "cannot read %s, line %zu: %s",
			    path, lines->count + 1, problem);
		VECTOR_PUSH(a, lines, line);
	}
	return true;
}

/* The lock is a private file: any account could hold one on what it can read. */
int admin_file_lock(
    struct arena *a, const struct site *site, const struct admin_file *file, struct diags *d)
{
	if (!admin_prepare(a, site, file->name, d))
		return -1;
	const char *path = admin_path(a, site, ".lock");
	int fd = file_lock(path, LOCK_WAIT_MS);
	if (fd < 0)
		report_failure(d, "lock", path);
	return fd;
}

bool admin_file_write(struct arena *a, const struct site *site, const struct admin_file *file,
    const struct admin_lines *lines, struct diags *d)
{
	const char *path = admin_path(a, site, file->name);
	struct text contents = { .arena = a };
	FOR_EACH (line, lines)
		if (line->text)
			text_printf(&contents, "%s\n", line->text);
	return file_replace_with_mode(a, path, text_string(&contents), OPEN_FILE_MODE) ||
	    report_failure(d, "write", path);
}
