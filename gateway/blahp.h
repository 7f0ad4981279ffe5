/* The syntax of the BLAHP line protocol. Nothing here does I/O. */
#pragma once

#include "base/text.h"

enum { BLAHP_LINE_MAX_BYTES = 1024 * 1024 };

/* Start with `struct blahp_line line = { .field.arena = a };`. */
struct blahp_line {
	struct strings fields;
	const char *problem; /* why the line cannot be used */
	bool is_complete;
	struct text field;
	size_t length;
	bool is_escaped;
};

/* Takes bytes up to the end of the line, in pieces of any size. Returns how many it took. */
size_t blahp_feed(struct blahp_line *line, const char *bytes, size_t length);
/* A line that blahp_feed turns back into these fields. */
const char *blahp_join(struct arena *a, const struct strings *fields);
/* The text as exactly one field of a reply. */
const char *blahp_escape(struct arena *a, const char *text);
