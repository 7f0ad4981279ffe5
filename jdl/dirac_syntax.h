/* DIRAC's JDL, which only looks like ClassAds: text split at = and ;, with no escapes. */
#pragma once

#include "base/diag.h"
#include "jdl/tree.h"

enum { DIRAC_MAX_ATTRIBUTES = 1000 };

/*
 * Each value is a string with the text as written, quotes and braces too, but on one line. Names
 * keep their case. Where d has mistakes, the record holds what could be read.
 */
struct jdl_ad *dirac_parse(struct arena *a, const struct source *src, struct diags *d);

/* An empty record of that kind. */
struct jdl_ad *dirac_record_new(struct arena *a, struct span at);
