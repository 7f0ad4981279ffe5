/* Says what a syntax error probably was, and how to mend it. */
#pragma once

#include "jdl/parser_state.h"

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
