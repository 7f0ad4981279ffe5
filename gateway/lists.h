/* The ways in which gateways write a list of arguments or variables in one string. */
#pragma once

#include "base/text.h"

/* HTCondor's new syntax: one 'two words' 'it''s'. False if a quote is never closed. */
bool list_split_single_quoted(struct arena *a, const char *text, struct strings *items);
/* What BLAH's daemon makes of that for a script: "one" "two words". False for anything else. */
bool list_split_double_quoted(struct arena *a, const char *text, struct strings *items);
/* Trimmed, and without empty items. */
struct strings list_split_at(struct arena *a, const char *text, const char *separators);
