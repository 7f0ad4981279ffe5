/* What one comparison or condition of CERequirements means. */
#pragma once

#include "jdl/eval.h"
#include "site/glue.h"
#include "site/site.h"
#include "translators/job.h"

enum term_kind {
	TERM_REQUEST,     /* X > n, X >= n, X == n */
	TERM_UPPER_BOUND, /* X < n, X <= n */
	TERM_NO_LIMIT,    /* X == 0 */
	TERM_IDLE,        /* X != n, X > 0: about a resource, but asks for nothing */
	TERM_CONDITION,   /* anything else: a question to the site's [glue] */
};

/* In order, so that && takes the smaller and || the larger. */
enum truth { TRUTH_FALSE, TRUTH_UNKNOWN, TRUTH_TRUE };

struct term {
	enum term_kind kind;
	enum truth truth;
	struct span at;
	const char *complaint; /* why it is false or unknown, as a hint */

	enum resource resource;
	enum scope scope;
	double exact; /* seconds or MiB */
	bool is_strict;
	struct amount amount; /* of a request: rounded up */
	struct strings tags;
};

struct term_reader {
	struct jdl_evaluator *evaluator;
	const struct site *site;
	struct diags *diags;
};

/* NULL means that the diagnostics say why. */
struct term *term_read(const struct term_reader *r, struct jdl_bound expression, bool is_negated);

/* The first time or memory attribute in the expression, or NULL. */
const struct jdl_node *term_find_resource(struct jdl_evaluator *e, struct jdl_bound expression);
