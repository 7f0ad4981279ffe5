/* site.admin_dir, and its plain files with an entry on each line. Only root may change them. */
#pragma once

#include "base/pairs.h"
#include "site/site.h"

const char *admin_path(struct arena *a, const struct site *site, const char *name);
/* Whether only root controls the file and its directory. One that does not exist passes. */
bool admin_check(struct arena *a, const struct site *site, const char *name, struct diags *d);
/* For root: creates the directory, and makes the same check. */
bool admin_prepare(struct arena *a, const struct site *site, const char *name, struct diags *d);

struct admin_line {
	const char *text;
	struct pairs fields; /* none for a comment */
};

struct admin_lines {
	VECTOR_OF(struct admin_line);
};

struct admin_file {
	const char *name;
	/* Returns NULL, or what is wrong with an entry. */
	const char *(*check)(const struct pairs *entry);
};

/* A file that is absent has no lines. One that is only partly understood is not read. */
bool admin_file_read(struct arena *a, const struct site *site, const struct admin_file *file,
    struct admin_lines *lines, struct diags *d);
/* For root, before it reads what it will change. Returns the lock's descriptor, or -1. */
int admin_file_lock(
    struct arena *a, const struct site *site, const struct admin_file *file, struct diags *d);
/* Lines whose text is NULL are left out. */
bool admin_file_write(struct arena *a, const struct site *site, const struct admin_file *file,
    const struct admin_lines *lines, struct diags *d);
