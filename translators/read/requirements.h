/* Turns CERequirements into the demands that would satisfy it, the best first. */
#pragma once

#include "translators/read/terms.h"

enum { REQUIREMENTS_MAX_ALTERNATIVES = 256 };

struct requirements {
	VECTOR_OF(struct jdl_bound);
};

/*
 * Fills job->alternatives from expressions that must all hold. Each may be a condition, or a string
 * that holds one. If the site can satisfy no alternative, the first one's remarks refuse the job.
 */
bool requirements_apply(
    const struct term_reader *r, const struct requirements *expressions, struct job *job);

/* The expression itself, or the one in its string. The node is NULL if there is none. */
struct jdl_bound requirements_unquote(
    struct jdl_evaluator *e, struct jdl_bound expression, struct diags *d);
