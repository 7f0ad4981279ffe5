/* A scheduler's accounting, for `report`. A line's format is told from the line. */
#pragma once

#include <jansson.h>

#include "base/child.h"
#include "site/site.h"
#include "translators/cluster/usage.h"

struct accounting_line {
	struct arena *arena;
	char *text; /* the parser that knows it may cut it up */
	size_t length;
	json_t *carried; /* an object, for what a line leaves to a later one in any file */
	void *header;    /* what a parser has made of this file's header; NULL at first */
};

enum line_kind {
	LINE_FOREIGN, /* not of this scheduler, and unchanged */
	LINE_JOB,     /* `usage` is filled in */
	LINE_OTHER,   /* sound, but no finished run of a job */
	LINE_BAD,
};

/* A file, or else a command, or neither. */
struct accounting_source {
	const char *path;
	const char *earlier_path; /* what was written before an upgrade; may be NULL */
	struct child command;
};

typedef enum line_kind accounting_parser(struct accounting_line *line, struct usage *usage);
typedef struct accounting_source accounting_finder(
    struct arena *a, const struct site *site, int64_t since_epoch_s);
