/* Evaluates expressions by ClassAd rules: a missing attribute is undefined, and logic has three
 * values. */
#pragma once

#include "jdl/value.h"

/* All evaluation for one job shares these, so cycles and doubling end quickly. */
enum { JDL_MAX_STEPS = 1000000, JDL_STEP_BYTES = 16, JDL_MAX_WORK_BYTES = 128 << 20 };

struct jdl_evaluator {
	struct arena *arena;
	const struct jdl_ad
	    *other; /* the site, as in other.X; dotted names are joined: A.B is AB */
	int64_t steps;
	size_t arena_bytes_before; /* at the first step */
	int depth;
	bool is_exhausted;    /* too much work; every result is an error from then on */
	bool is_in_cycle;     /* likewise, but only until the outermost evaluation has returned */
	int open_evaluations; /* unlike `depth`, which callers that recurse also raise */
};

const struct jdl_scope *jdl_scope_new(
    struct arena *a, const struct jdl_ad *ad, const struct jdl_scope *parent);
struct jdl_value jdl_evaluate(struct jdl_evaluator *e, struct jdl_bound expression);

/* Counts work done outside the evaluator. False once there has been too much. */
bool jdl_spend(struct jdl_evaluator *e, size_t steps);

/*
 * What a reference such as X, self.X or root.X stands for in the job. False for anything else,
 * and for names of the site.
 */
bool jdl_follow(struct jdl_evaluator *e, struct jdl_bound reference, struct jdl_bound *target);

/* The site attribute that other.A.B, or a name that the job lacks, stands for; else NULL. */
const char *jdl_site_name(struct jdl_evaluator *e, struct jdl_bound reference);

struct jdl_value jdl_list_item(struct jdl_evaluator *e, struct jdl_value list, size_t index);

/* ?: and ifThenElse. Without `if_true`, the condition is its own result unless it is undefined. */
struct jdl_value apply_choice(struct jdl_evaluator *e, const struct jdl_scope *scope,
    const struct jdl_node *condition, const struct jdl_node *if_true,
    const struct jdl_node *if_false);
