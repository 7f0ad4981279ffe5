/*
 * The fields as one line of JSON. Building it with jansson took a third of describe's time.
 * Fingerprints in stored records are digests of this text, so its spelling must not change.
 */
#pragma once

#include "jdl/tree.h"

/* Without the line break. */
const char *fields_as_json(struct arena *a, const struct jdl_ad *fields);
