/* Between arena strings and jansson. */
#pragma once

#include <jansson.h>

#include "base/text.h"

/* For people and programs to read: stray bytes become U+FFFD, and NULL becomes null. */
json_t *json_from_text(struct arena *a, const char *text);
json_t *json_from_strings(struct arena *a, const struct strings *strings);
/* Dumps the value with jansson's `flags`, and releases it. */
const char *json_to_text(struct arena *a, json_t *value, size_t flags);
