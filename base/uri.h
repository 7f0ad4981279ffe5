/* Percent-encoding. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* Encodes all but letters, digits, -._~ and the `kept` characters. */
const char *uri_encode(struct arena *a, const char *text, const char *kept);
/* NULL if that would give a NUL. A % without two digits stays. */
const char *uri_decode(struct arena *a, const char *text);
/* The last part of the URI's path, decoded, and safe as one file's name. */
const char *uri_file_name(struct arena *a, const char *uri);
/* Whether a node can fetch from it and send to it. */
bool uri_is_transferable(const char *uri);
