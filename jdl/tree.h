/* The syntax tree of the ClassAd language, which JDL, CERequirements and site rules are written in.
 */
#pragma once

#include "base/name_set.h"
#include "base/source.h"

/* Also bounds chains such as a && b && c, so that no walk over a tree can exhaust the stack. */
enum { JDL_MAX_DEPTH = 1000 };
/* Of one file or embedded expression; this bounds the size of its tree. */
enum { JDL_MAX_TOKENS = 1000000 };

/* Stored fingerprints digest the values of these two enums, so new ones go at the end. */
enum jdl_kind {
	JDL_UNDEFINED,
	JDL_ERROR,
	JDL_BOOLEAN,
	JDL_INTEGER,
	JDL_REAL,
	JDL_STRING,
	JDL_LIST,
	JDL_RECORD,
	/* The kinds above are also those of values. */
	JDL_NAME,
	JDL_SELECT,    /* left.text */
	JDL_SUBSCRIPT, /* left[right] */
	JDL_CALL,      /* text(items) */
	JDL_UNARY,     /* operation left */
	JDL_BINARY,    /* left operation right */
	JDL_CHOICE,    /* condition ? left : right; without left, condition ?: right */
};

enum jdl_operation {
	JDL_OR,
	JDL_AND,
	JDL_BIT_OR,
	JDL_BIT_XOR,
	JDL_BIT_AND,
	JDL_EQUAL,
	JDL_NOT_EQUAL,
	JDL_IS,
	JDL_IS_NOT,
	JDL_LESS,
	JDL_LESS_OR_EQUAL,
	JDL_GREATER,
	JDL_GREATER_OR_EQUAL,
	JDL_SHIFT_LEFT,
	JDL_SHIFT_RIGHT,
	JDL_SHIFT_RIGHT_UNSIGNED,
	JDL_ADD,
	JDL_SUBTRACT,
	JDL_MULTIPLY,
	JDL_DIVIDE,
	JDL_REMAINDER,
	JDL_NOT,
	JDL_BIT_NOT,
	JDL_NEGATE,
	JDL_KEEP_SIGN,
};

struct jdl_nodes {
	VECTOR_OF(const struct jdl_node *);
};

struct jdl_node {
	enum jdl_kind kind;
	enum jdl_operation operation;
	int depth;
	struct span at;
	const char *text; /* a string's value, a name, or a number as it was written */
	union {
		int64_t integer; /* and booleans */
		double real;
		struct {
			const struct jdl_node *left;
			const struct jdl_node *right;
			const struct jdl_node *condition;
		};
		struct jdl_nodes items; /* of a list or call; of a string, its adjacent literals */
		struct jdl_ad *record;
	};
};

struct jdl_attribute {
	const char *name;
	struct span name_at;
	struct span at; /* name and value */
	const struct jdl_node *value;
	bool is_replaced;   /* by a later one of the same name */
	bool is_referenced; /* set by the evaluator, so that unused attributes can be told */
};

/* A record. Names ignore case. */
struct jdl_ad {
	VECTOR_OF(struct jdl_attribute *);
	struct name_set by_name;
	struct span at;
};

struct jdl_ad *jdl_ad_new(struct arena *a);
/* A repeated name keeps its last value. */
void jdl_ad_add(
    struct jdl_ad *ad, struct span name_at, const char *name, const struct jdl_node *value);
/* For records that stand in no file: adds the attribute, or changes its value in place. */
void jdl_ad_set(struct jdl_ad *ad, const char *name, const struct jdl_node *value);
struct jdl_attribute *jdl_ad_find(const struct jdl_ad *ad, const char *name);

struct jdl_node *jdl_node_new(struct arena *a, enum jdl_kind kind, struct span at);
const struct jdl_node *jdl_string_new(struct arena *a, const char *text, struct span at);
const struct jdl_node *jdl_integer_new(struct arena *a, int64_t value, struct span at);
const struct jdl_node *jdl_boolean_new(struct arena *a, bool value, struct span at);

/* "a.b.c" for a name or a chain of selections; NULL for anything else. */
const char *jdl_dotted_name(struct arena *a, const struct jdl_node *node);
/* The operands, items or arguments of a node. */
struct jdl_nodes jdl_children(struct arena *a, const struct jdl_node *node);
