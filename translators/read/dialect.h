/* Whose JDL a file is. Each function takes a record of either parser. */
#pragma once

#include "base/diag.h"
#include "jdl/tree.h"

/* What gives a dialect away. */
struct marker {
	const char *what; /* NULL if nothing does */
	struct span at;
};

struct marker dialect_find_dirac(struct arena *a, const struct jdl_ad *record);
/* With `is_sure`, only what no other dialect could have meant. */
struct marker dialect_find_alien(struct arena *a, const struct jdl_ad *record, bool is_sure);

/* For a file that was read as gLite's: points to --dialect dirac if it has DIRAC's habits. */
void dialect_suggest_dirac(const struct jdl_ad *record, struct diags *d);
