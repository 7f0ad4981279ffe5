/* Reads an INI file into located entries. */
#pragma once

#include "base/diag.h"

struct ini_entry {
	const char *section; /* as written between the brackets; "" before the first header */
	struct span section_at;
	const char *key;
	struct span key_at;
	struct span value; /* without its comment */
};

struct ini_entries {
	VECTOR_OF(struct ini_entry);
};

/* Reports the lines that are neither a header, a key nor a comment. */
struct ini_entries ini_entries_read(struct arena *a, const struct source *file, struct diags *d);
