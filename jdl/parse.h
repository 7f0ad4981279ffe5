/* From text to tree. Each function reports every mistake it can find, and then returns NULL. */
#pragma once

#include "base/diag.h"
#include "jdl/tree.h"

/* A record, with or without its outer brackets. */
struct jdl_ad *jdl_parse(struct arena *a, const struct source *src, struct diags *d);

/* One expression that fills the span. */
const struct jdl_node *jdl_parse_expression(struct arena *a, struct span text, struct diags *d);

/*
 * The expression inside a string, as CERequirements holds one. Its spans point into the file where
 * the string was written out, and at the whole string where it was computed.
 */
const struct jdl_node *jdl_parse_embedded(
    struct arena *a, const struct jdl_node *string, struct diags *d);
