/* Text that a person wrote, and places in it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

enum { SOURCE_MAX_BYTES = 4 * 1024 * 1024 };

struct source {
	const char *name;
	const char *text; /* ends in a NUL that `length` does not count */
	size_t length;
	const struct position *milestones; /* of a long text, to find places quickly; may be NULL */
};

/* Byte offsets. Without a source it means "nowhere in particular". */
struct span {
	const struct source *src;
	uint32_t begin;
	uint32_t end;
};

#define NOWHERE ((struct span){ 0 })

struct position {
	size_t line;   /* from 1 */
	size_t column; /* from 1, in characters */
	size_t line_begin;
	size_t line_end;
};

/* `text` is not copied. */
const struct source *source_from_text(struct arena *a, const char *name, const char *text);

/*
 * Reads a file, or standard input for "-", and honours its byte-order mark. On failure returns
 * NULL with errno set: EFBIG past SOURCE_MAX_BYTES, EILSEQ for broken UTF-16.
 */
const struct source *source_read(struct arena *a, const char *path);

struct span span_of_source(const struct source *src);
struct span span_join(struct span first, struct span last);
struct position span_position(struct span at);
/* The text that the span covers, on one line and shortened for a message. */
const char *span_excerpt(struct arena *a, struct span at);
/* "FILE:LINE" */
const char *span_place(struct arena *a, struct span at);
