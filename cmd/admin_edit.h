/* The steps that ban, unban, drain and undrain share. */
#pragma once

#include "cmd/command.h"
#include "store/admin_dir.h"

struct admin_edit {
	const struct admin_file *file;
	const char *event;  /* for the log */
	struct pairs entry; /* what the command line names */
	bool adds;
	/* Whether a line of the file gives way to the entry. */
	bool (*replaces)(const struct admin_edit *edit, const struct pairs *old);

	size_t removed_count;
};

/* Comments and other lines stay as they are. A dry run changes and logs nothing. */
enum outcome admin_edit_apply(const struct invocation *call, struct admin_edit *edit);
/* Prints the entry as JSON, or else the sentence. */
void admin_edit_say(
    const struct invocation *call, const struct admin_edit *edit, const char *sentence);
json_t *admin_entry_as_json(struct arena *a, const struct pairs *entry);
