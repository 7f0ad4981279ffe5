/* InputSandbox and OutputSandbox, with their URIs. */
#pragma once

#include "translators/read/attributes.h"

/* As a destination, it keeps a file for `cebatch output`. */
#define OUTPUT_DIRECTORY_URI "gsiftp://localhost"

void sandbox_read(const struct attribute_reader *r, struct payload *payload);
/* In the working directory; of a pattern, the pattern for the names. */
const char *sandbox_input_name(struct arena *a, const struct input *input);
/* Where the output is sent, if that is known by name and the same for every task; else NULL. */
const char *sandbox_fixed_target(struct arena *a, const struct output *output);
/* Reports a path that would leave the working directory. */
bool sandbox_check_relative(const struct attribute_reader *r, struct label path);
