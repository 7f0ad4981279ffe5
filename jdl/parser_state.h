/* What the lexer, the grammar and their helpers share. Nothing outside jdl/ includes this. */
#pragma once

#include <setjmp.h>

#include "jdl/parse.h"

struct token {
	int kind;
	struct span at;
	struct jdl_node *node;
};

struct parser {
	struct arena *arena;
	struct diags *diags;
	void *scanner;

	const char *text;
	size_t length;
	size_t offset;     /* of the next byte to scan */
	struct span whole; /* where the text stands in its file */
	const uint32_t
	    *origins;     /* for a decoded string: the file offset of each byte, and the end */
	bool is_computed; /* the text stands in no file: every span is `whole` */

	struct token previous;
	struct token current;  /* the latest that the grammar was given */
	struct token upcoming; /* at first, the choice between a record and an expression */
	bool has_upcoming;
	bool is_expression;
	struct span long_string; /* the latest string, if it spanned lines and a statement's end */
	bool is_too_deep;
	size_t token_count;
	size_t errors_before;
	jmp_buf give_up;      /* all that the parser holds is the arena's, so nothing leaks */
	bool has_open_string; /* every later quote is then the wrong way round */

	struct jdl_nodes quoted_expressions; /* the strings of CERequirements */
	struct jdl_ad *ad;
	const struct jdl_node *expression;
};

/* In literals.c. `origins`, if given, gets the offset in `text` of each decoded byte. */
size_t parser_decode_string(const char *text, size_t length, char *decoded, uint32_t *origins);

/* The place of the next `length` bytes, which are then behind the scanner. */
struct span parser_advance(struct parser *p, size_t length);

/* Tokens with values. `text` is as it was written, quotes included. */
struct jdl_node *parser_number(struct parser *p, struct span at, const char *text);
struct jdl_node *parser_string(struct parser *p, struct span at, const char *text, size_t length);
struct jdl_node *parser_name(struct parser *p, struct span at, const char *text, size_t length);

/* Inner nodes. Operands that a kind does not have are NULL. */
struct jdl_node *parser_operation(struct parser *p, enum jdl_kind kind, struct span at,
    const struct jdl_node *left, const struct jdl_node *right, const struct jdl_node *condition);
struct jdl_node *parser_unary(
    struct parser *p, struct span at, enum jdl_operation operation, const struct jdl_node *operand);
struct jdl_node *parser_binary(struct parser *p, struct span at, enum jdl_operation operation,
    const struct jdl_node *left, const struct jdl_node *right);
struct jdl_node *parser_append(
    struct parser *p, struct jdl_node *list, const struct jdl_node *item);
/* Adjacent string literals are one string. */
struct jdl_node *parser_join_strings(struct parser *p, struct jdl_node *literals, struct span at);
void parser_attribute(
    struct parser *p, struct jdl_ad *ad, const struct jdl_node *key, const struct jdl_node *value);
struct jdl_node *parser_record(struct parser *p, struct jdl_ad *ad, struct span at);

/* Mistakes, in syntax_errors.c. */
struct expectation {
	bool value;
	bool name;
	bool semicolon;
	bool comma;
	const char *closer; /* the closing bracket that would fit here, in quotes */
};

void parser_report_syntax(struct parser *p, const struct expectation *expected);
void parser_report_missing_semicolon(struct parser *p, struct span after);
void parser_report_character(struct parser *p, struct span at, const char *text);
void parser_report_open_string(struct parser *p, struct span at);
void parser_report_depth(struct parser *p, struct span at);
