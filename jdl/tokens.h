/* Between the scanner and the grammar: places, and one token of lookahead. */
#pragma once

#include "jdl/grammar.h"

/* The place of the next `length` bytes, which are then behind the scanner. */
struct span parser_advance(struct parser *p, size_t length);

/* The next token for the grammar. */
int jdllex(JDLSTYPE *value, JDLLTYPE *at, struct parser *p);
