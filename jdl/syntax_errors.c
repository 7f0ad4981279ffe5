#include "jdl/syntax_errors.h"

#include <string.h>

#include "base/text.h"
#include "jdl/grammar.h"

static struct span end_of(struct span at)
{
	return (struct span){ at.src, at.end, at.end };
}

void parser_report_missing_semicolon(struct parser *p, struct span after)
{
	diag_error(p->diags, end_of(after), "missing-semicolon", "missing semicolon before %s",
	    span_excerpt(p->arena, p->current.at));
	diag_hint(p->diags, "end each attribute with ;");
}

void parser_report_depth(struct parser *p, struct span at)
{
	if (!p->is_too_deep)
		diag_error(p->diags, at, "too-deep",
		    "the expression is nested or chained more than %d deep", JDL_MAX_DEPTH);
	p->is_too_deep = true;
}

void parser_report_open_string(struct parser *p, struct span at)
{
	if (p->has_open_string)
		return;
	p->has_open_string = true;
	struct diags *d = &p->open_string_error;
	*d = diags_scratch(p->diags);
	if (p->long_string.src)
		diag_error(d, p->long_string, "unclosed-string",
		    "this string runs on past the end of its line");
	else
		diag_error(d, at, "unclosed-string", "this string is never closed");
	diag_hint(d, "end it with \", and write a \" inside it as \\\"");
	diags_append(p->diags, d);
}

void parser_report_character(struct parser *p, struct span at, const char *text)
{
	if (!*text) {
		diag_error(p->diags, at, "bad-character", "the file holds a NUL byte");
		diag_hint(p->diags, "save it as plain text in UTF-8");
		return;
	}
	diag_error(p->diags, at, "bad-character", "%s cannot stand outside a string", text);
	if (strstr("'“”„‘’`", text) || (unsigned char)*text == 0x93 || (unsigned char)*text == 0x94)
		diag_hint(p->diags, "strings take straight double quotes: \"text\"");
	else
		diag_hint(p->diags, "put text in double quotes");
}

static bool begins_value(int kind)
{
	return kind == TOKEN_NAME || kind == TOKEN_NUMBER || kind == TOKEN_STRING ||
	    kind == TOKEN_TRUE || kind == TOKEN_FALSE || kind == '(' || kind == '{' || kind == '!';
}

static void report_missing_value(struct parser *p, const char *found)
{
	bool is_cut_short = p->current.kind == TOKEN_END || p->current.kind == TOKEN_KEY;
	diag_error(p->diags, is_cut_short ? end_of(p->previous.at) : p->current.at, "syntax",
	    "expected a value, found %s", found);
	if (p->current.kind == '/' || p->current.kind == '.')
		diag_hint(p->diags, "a path needs double quotes");
	else if (p->previous.kind == '=' && (p->current.kind == '>' || p->current.kind == '<'))
		diag_hint(p->diags, "the comparisons are written >= and <=");
	else
		diag_hint(p->diags, "a value is a \"string\", a number, true, false or a {list}");
}

static void report_after_value(
    struct parser *p, const struct expectation *expected, const char *found)
{
	bool is_in_list = expected->comma || string_equals(expected->closer, "'}'");
	bool is_inside_brackets = expected->closer && !expected->semicolon;
	bool is_on_later_line = p->current.kind != TOKEN_END &&
	    span_position(p->current.at).line > span_position(end_of(p->previous.at)).line;

	if (begins_value(p->current.kind) && expected->semicolon && is_on_later_line) {
		parser_report_missing_semicolon(p, p->previous.at);
	} else if (begins_value(p->current.kind)) {
		diag_error(p->diags, p->current.at, "syntax", "missing %s before %s",
		    is_in_list ? "comma" : "operator", found);
		if (is_in_list)
			diag_hint(p->diags, "put commas between the entries of a list");
		else if (p->previous.kind == TOKEN_STRING)
			diag_hint(p->diags, "write a \" inside a string as \\\"");
		else
			diag_hint(p->diags,
			    "join conditions with && or ||, and put text in double quotes");
	} else if (is_inside_brackets) {
		diag_error(p->diags, end_of(p->previous.at), "syntax", "missing %s before %s",
		    expected->closer, found);
		diag_hint(p->diags, "close what was opened before this");
	} else if (p->current.kind == ',') {
		diag_error(p->diags, p->current.at, "syntax", "a comma cannot stand here");
		if (p->is_expression)
			diag_hint(
			    p->diags, "join conditions with &&, and write numbers as 2000 or 1.5");
		else
			diag_hint(p->diags,
			    "attributes end with ; and lists need braces: {\"a\", \"b\"}");
	} else if (p->current.kind == '[' && p->previous.kind == ']') {
		diag_error(p->diags, p->current.at, "syntax", "a second description begins here");
		diag_hint(p->diags, "give each job a file, or make them the Nodes of a Collection");
	} else {
		diag_error(p->diags, p->current.at, "syntax", "unexpected %s", found);
		diag_hint(p->diags, "an operator or the end of the value should come here");
	}
}

static bool is_between_attributes(const struct parser *p)
{
	int kind = p->previous.kind;
	return kind == ';' || kind == '[' || kind == TOKEN_START_RECORD;
}

void parser_report_syntax(struct parser *p, const struct expectation *expected)
{
	const char *found =
	    p->current.kind == TOKEN_END ? "the end" : span_excerpt(p->arena, p->current.at);
	bool is_assignment = p->current.kind == TOKEN_KEY && p->is_expression;

	if (p->has_open_string ||
	    (p->long_string.src && p->long_string.begin == p->previous.at.begin)) {
		parser_report_open_string(p, p->long_string);
	} else if (p->current.kind == '=' || is_assignment) {
		diag_error(p->diags, is_assignment ? p->upcoming.at : p->current.at, "syntax",
		    "= cannot stand inside an expression");
		diag_hint(p->diags, "compare with ==, >= or <=");
	} else if (p->current.kind == TOKEN_END && expected->semicolon && expected->closer) {
		diag_error(p->diags, end_of(p->previous.at), "syntax", "missing ']' at the end");
		diag_hint(p->diags, "a description that opens with [ must close with ]");
	} else if (expected->value) {
		report_missing_value(p, found);
	} else if (expected->name && is_between_attributes(p)) {
		diag_error(
		    p->diags, p->current.at, "syntax", "expected an attribute, found %s", found);
		if (p->previous.kind == '[' && p->current.kind == TOKEN_STRING)
			diag_hint(p->diags, "a list takes braces: {\"a\", \"b\"}");
		else if (p->current.kind == TOKEN_ERROR_VALUE)
			diag_hint(p->diags, "this word is reserved; did you mean StdError?");
		else if (p->current.kind == ']')
			diag_hint(p->diags, "no [ is open here");
		else
			diag_hint(p->diags, "write Name = value; and start a comment with #");
	} else {
		report_after_value(p, expected, found);
	}
}
