/* The values of numbers, strings and names. */
#pragma once

#include "jdl/parser_state.h"

/* `origins`, if given, gets the offset in `text` of each decoded byte. */
size_t parser_decode_string(const char *text, size_t length, char *decoded, uint32_t *origins);

/* Tokens with values. `text` is as it was written, quotes included. */
struct jdl_node *parser_number(struct parser *p, struct span at, const char *text);
struct jdl_node *parser_string(struct parser *p, struct span at, const char *text, size_t length);
struct jdl_node *parser_name(struct parser *p, struct span at, const char *text, size_t length);
/* Adjacent string literals are one string. */
struct jdl_node *parser_join_strings(struct parser *p, struct jdl_node *literals, struct span at);
