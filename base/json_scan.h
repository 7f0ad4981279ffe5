/*
 * Reads JSON into an arena, five times as fast as jansson builds its tree: status reads 100,000
 * records. It knows whole numbers only, and leaves strings with escapes to jansson.
 */
#pragma once

#include "base/text.h"

enum scanned_kind { SCANNED_NULL, SCANNED_FLAG, SCANNED_NUMBER, SCANNED_TEXT, SCANNED_LIST };

struct scanned {
	enum scanned_kind kind;
	const char *name;      /* in an object */
	const char *text;      /* NULL unless it is a text */
	int64_t number;        /* of a number or a flag; else 0 */
	struct scanned *first; /* of an array or an object */
	struct scanned *next;
};

/* NULL unless all of `json` is one value. */
const struct scanned *json_scan(struct arena *a, const char *json);
/* Never NULL: a member that is absent is null. */
const struct scanned *scanned_member(const struct scanned *object, const char *name);
