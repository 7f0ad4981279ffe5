/* Evaluates expressions by ClassAd rules: a missing attribute is undefined, and logic has three
 * values. */
#pragma once

#include "jdl/tree.h"

/* All evaluation for one job shares these, so cycles and doubling end quickly. */
enum { JDL_MAX_STEPS = 1000000, JDL_STEP_BYTES = 16, JDL_MAX_WORK_BYTES = 128 << 20 };

/* A record, and the records around it. */
struct jdl_scope {
	const struct jdl_ad *ad;
	const struct jdl_scope *parent;
};

/* An expression with the scope that its names are looked up in. */
struct jdl_bound {
	const struct jdl_node *node;
	const struct jdl_scope *scope;
};

struct jdl_value {
	enum jdl_kind kind;
	int64_t integer; /* and booleans */
	double real;
	const char *text;        /* a string, or what went wrong for an error */
	struct jdl_bound origin; /* a list or record; the literal of a string; a missing name */
};

struct jdl_evaluator {
	struct arena *arena;
	const struct jdl_ad
	    *other; /* the site, as in other.X; dotted names are joined: A.B is AB */
	int64_t steps;
	size_t arena_bytes_before; /* at the first step */
	int depth;
	bool is_exhausted; /* too much work; every result is an error from then on */
	bool is_in_cycle;  /* likewise, but only until the outermost evaluation has returned */
	int open_evaluations;
};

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

/* Why a call can never work (no such function, or the wrong number of arguments), or NULL. */
const char *jdl_call_mistake(struct arena *a, const struct jdl_node *call);

struct jdl_value jdl_list_item(struct jdl_evaluator *e, struct jdl_value list, size_t index);

/* Numbers count as booleans, as in HTCondor. */
bool jdl_is_true(struct jdl_value value);
bool jdl_is_false(struct jdl_value value);
/* False unless the value is an integer, a real or a boolean. */
bool jdl_as_real(struct jdl_value value, double *real);
/* "a string", "a list", ... */
const char *jdl_kind_name(enum jdl_kind kind);
