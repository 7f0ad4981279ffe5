/* Reads what a job runs: programs, environment, streams and sandboxes. */
#pragma once

#include "translators/read/attributes.h"

void payload_read(const struct attribute_reader *r, struct payload *payload);

/* Adds a variable, unless its name is one that a shell cannot export. */
bool payload_add_variable(struct arena *a, struct payload *payload, const char *name,
    struct word value, struct span at, struct diags *d);
