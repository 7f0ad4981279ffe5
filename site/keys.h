/* The tables of site keys, and what each kind of value may look like. */
#pragma once

#include "site/site.h"

enum key_kind {
	KEY_TEXT,
	KEY_LINES, /* text; the key may repeat */
	KEY_WORD,  /* safe inside a directive */
	KEY_WORDS,
	KEY_NAMES, /* like words, but of any characters */
	KEY_PATH,
	KEY_PATHS, /* on the nodes, so one may start with a variable */
	KEY_FLAG,
	KEY_COUNT,
	KEY_POSITIVE,
	KEY_DECIMAL,
	KEY_SECONDS,
	KEY_MIB,
	KEY_CHOICE,
	KEY_CHOICES,
	KEY_EXPRESSION,
};

struct site_key {
	const char *section;
	const char *name;
	enum key_kind kind;
	const char *choices;
	const char *default_text;
	const char *help;
	size_t offset; /* of its setting in struct site, rule, profile or vo */
};

/* Ends with a row that has no name. */
extern const struct site_key site_keys[];

/* Reports an unknown key, with the nearest known one, and returns NULL. */
const struct site_key *site_key_find(
    const char *section, const char *name, struct span at, struct diags *d);
/* Whether its header is like [rule NAME]. */
bool site_section_is_named(const char *section);
bool site_section_check(const char *section, struct span at, struct diags *d);

/* `owner` is the struct site, rule, profile or vo that the key's section stands for. */
bool site_key_assign(
    struct arena *a, const struct site_key *key, void *owner, struct span value, struct diags *d);
/* An expression, which may stand in quotes like any other value. */
const struct jdl_node *site_parse_expression(struct arena *a, struct span value, struct diags *d);
void site_keys_set_defaults(struct arena *a, struct site *site);

/* What the key takes, in words. */
const char *site_key_expectation(struct arena *a, const struct site_key *key);
