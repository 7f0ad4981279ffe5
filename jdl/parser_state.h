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
	struct diags open_string_error; /* also in `diags`; it alone outlives a second reading */

	struct jdl_nodes quoted_expressions; /* the strings of CERequirements */
	struct jdl_ad *ad;
	const struct jdl_node *expression;
};
