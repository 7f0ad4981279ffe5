/* Splits arguments as a shell would, without ever asking one. */
#pragma once

#include "translators/job.h"

/* False means that d says which quote is open. Unquoted shell syntax is kept as text. */
bool words_split(struct arena *a, const char *text, struct span at, bool warns_of_shell_syntax,
    struct words *words, struct diags *d);

/* All of it is text. */
struct word word_literal(struct arena *a, const char *text);
/* $NAME and ${NAME} expand; the rest is text. */
struct word word_with_variables(struct arena *a, const char *text);
/* For people: variables are shown as they were written. */
const char *word_text(struct arena *a, const struct word *word);

bool is_variable_name(const char *name);
