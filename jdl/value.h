/* What an expression evaluates to. */
#pragma once

#include "jdl/tree.h"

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

struct jdl_value value_boolean(bool truth);
struct jdl_value value_integer(int64_t integer);
struct jdl_value value_real(double real);
struct jdl_value value_string(const char *text);
struct jdl_value value_error(const char *why);

/* Numbers count as booleans, as in HTCondor. */
bool jdl_is_true(struct jdl_value value);
bool jdl_is_false(struct jdl_value value);
/* False unless the value is an integer, a real or a boolean. */
bool jdl_as_real(struct jdl_value value, double *real);
/* "a string", "a list", ... */
const char *jdl_kind_name(enum jdl_kind kind);
