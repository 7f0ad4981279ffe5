/* Reads shell assignments as data. Nothing is ever run. */
#pragma once

#include "translators/job.h"

struct assignment {
	const char *name;  /* NULL if the line is no plain assignment */
	const char *index; /* of NAME[INDEX]=VALUE, or NULL */
	struct word value;
	struct span at;
	const char *text; /* the whole line, trimmed */
	const char *rest; /* the commands after the assignment, which are not read */
};

struct assignments {
	VECTOR_OF(struct assignment);
};

/* One entry for each line that is neither empty nor a comment. */
struct assignments assignments_read(struct arena *a, const struct source *src);
