/* Lines of name=value fields, as in the log and in the files of bans and drains. */
#pragma once

#include "base/text.h"

struct pair {
	const char *name;
	const char *value;
};

/* Start with `struct pairs p = { .arena = a };`. */
struct pairs {
	struct arena *arena;
	VECTOR_OF(struct pair);
};

/* Replaces the value, or adds the field at the end. NULL changes nothing. */
void pairs_set(struct pairs *p, const char *name, const char *value);
void pairs_set_number(struct pairs *p, const char *name, int64_t value);
/* NULL if it is absent. */
const char *pairs_get(const struct pairs *p, const char *name);

/* Values are cut short and percent-encoded, so none holds a blank, a quote or a line end. */
const char *pairs_for_log(const struct pairs *p);
/* For people to edit: values are whole, and in quotes where they need them. */
const char *pairs_for_file(const struct pairs *p);
/* Reads either form, up to a # that starts a word. Returns NULL, or what is wrong. */
const char *pairs_read(struct pairs *p, const char *line);
