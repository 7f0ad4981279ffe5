#include "gateway/blahp.h"

#include <string.h>

#define ESCAPED " \\\r\n"

static void end_field(struct blahp_line *line)
{
	struct arena *a = line->field.arena;
	if (line->field.length)
		strings_add(a, &line->fields, text_string(&line->field));
	line->field = (struct text){ .arena = a };
}

static void take(struct blahp_line *line, char c, bool is_escaped)
{
	if (is_escaped) {
		/* Before anything else a backslash stays: CREAM's \" relies on that. */
		if (!strchr(ESCAPED, c))
			text_add_char(&line->field, '\\');
		text_add_char(&line->field, c);
	} else if (strchr(" \r\n", c)) {
		end_field(line);
	} else if (c != '\\') {
		text_add_char(&line->field, c);
	}
}

size_t blahp_feed(struct blahp_line *line, const char *bytes, size_t length)
{
	size_t used = 0;
	while (used < length && !line->is_complete) {
		char c = bytes[used++];
		bool is_escaped = line->is_escaped;
		line->is_escaped = c == '\\' && !is_escaped;
		line->is_complete = c == '\n' && !is_escaped;
		if (++line->length > BLAHP_LINE_MAX_BYTES)
			line->problem = "The line is longer than 1 MiB";
		else if (!c)
			line->problem = "The line holds a NUL byte";
		if (!line->problem)
			take(line, c, is_escaped);
	}
	return used;
}

const char *blahp_join(struct arena *a, const struct strings *fields)
{
	struct text line = { .arena = a };
	FOR_EACH (field, fields) {
		if (line.length)
			text_add_char(&line, ' ');
		for (const char *c = *field; *c; c++) {
			if (strchr(*c == '\\' ? ESCAPED : " \r\n", *c == '\\' ? c[1] : *c))
				text_add_char(&line, '\\');
			text_add_char(&line, *c);
		}
	}
	text_add_char(&line, '\n');
	return text_string(&line);
}

const char *blahp_escape(struct arena *a, const char *text)
{
	struct text field = { .arena = a };
	for (const char *c = text; *c; c++) {
		if (*c == ' ')
			text_add(&field, "\\ ");
		else if (*c == '\r' || *c == '\n')
			text_add_char(&field, '-');
		else if (*c == '\\' && strchr(ESCAPED, c[1])) /* it would swallow what follows */
			text_add_char(&field, '/');
		else
			text_add_char(&field, *c);
	}
	return *text ? text_string(&field) : "NULL";
}
