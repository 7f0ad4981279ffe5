#include "jdl/literals.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "jdl/syntax_errors.h"

struct jdl_node *parser_number(struct parser *p, struct span at, const char *text)
{
	struct jdl_node *node = jdl_node_new(p->arena, JDL_INTEGER, at);
	node->text = arena_strdup(p->arena, text);
	/* An integer too long for 64 bits keeps its size, so that a range check can refuse it. */
	if (!parse_integer(text, &node->integer)) {
		node->kind = JDL_REAL;
		node->real = strtod(text, NULL);
	}
	return node;
}

struct jdl_node *parser_name(struct parser *p, struct span at, const char *text, size_t length)
{
	size_t quote_length = *text == '\'';
	struct jdl_node *node = jdl_node_new(p->arena, JDL_NAME, at);
	node->text = arena_strndup(p->arena, text + quote_length, length - 2 * quote_length);
	return node;
}

/* Decodes the character at `in`, and returns how many bytes it was written with. */
static size_t decode_character(const char *in, bool keeps_lines, char *decoded)
{
	*decoded = *in;
	if (*in == '\r' || *in == '\n') {
		*decoded = keeps_lines ? '\n' : ' ';
		return string_starts_with(in, "\r\n") ? 2 : 1;
	}
	if (*in != '\\')
		return 1;
	/* A continued line, as in a shell: only the break counts. */
	size_t length = 1 + strspn(in + 1, " \t");
	if (in[length] == '\r' || in[length] == '\n')
		return length + decode_character(in + length, keeps_lines, decoded);
	/* CREAM's guide escapes these for the shell with three backslashes; one must remain. */
	if (string_starts_with(in, "\\\\\\") && in[3] && strchr("&|<>", in[3]))
		return 3;
	if (in[1] == 'n')
		*decoded = '\n';
	else if (in[1] == '"' || in[1] == '\\')
		*decoded = in[1];
	else
		return 1;
	return 2;
}

size_t parser_decode_string(const char *text, size_t length, char *decoded, uint32_t *origins)
{
	size_t decoded_length = 0;
	for (size_t i = 1; i < length - 1; decoded_length++) {
		/* Most of a string stands for itself, and the closing quote ends any such run. */
		size_t plain = strcspn(text + i, "\"\\\r\n");
		memcpy(decoded + decoded_length, text + i, plain);
		for (size_t k = 0; origins && k < plain; k++)
			origins[decoded_length + k] = (uint32_t)(i + k);
		decoded_length += plain;
		i += plain;
		if (i == length - 1)
			break;
		if (origins)
			origins[decoded_length] = (uint32_t)i;
		/* An embedded expression keeps its lines, so that a comment in it ends with its
		 * own. */
		i += decode_character(text + i, origins != NULL, &decoded[decoded_length]);
	}
	return decoded_length;
}

/* What a string swallows when its closing quote is missing: "x;<newline>Next = ". */
static bool swallows_statement_end(const char *text)
{
	size_t first_line_length = strcspn(text, "\r\n");
	return text[first_line_length] && memchr(text, ';', first_line_length);
}

struct jdl_node *parser_string(struct parser *p, struct span at, const char *text, size_t length)
{
	if (memchr(text, '\0', length))
		parser_report_character(p, at, "");
	if (!p->long_string.src && swallows_statement_end(text))
		p->long_string = at;

	char *decoded = arena_alloc(p->arena, length);
	parser_decode_string(text, length, decoded, NULL);
	struct jdl_node *node = jdl_node_new(p->arena, JDL_STRING, at);
	node->text = decoded;
	return node;
}

struct jdl_node *parser_join_strings(struct parser *p, struct jdl_node *literals, struct span at)
{
	literals->at = at;
	literals->text = literals->items.items[0]->text;
	if (literals->items.count > 1) {
		struct text joined = { .arena = p->arena };
		FOR_EACH (literal, &literals->items)
			text_add(&joined, (*literal)->text);
		literals->text = text_string(&joined);
	}
	/* Only a string that stands in the file as it was scanned can be located byte by byte. */
	if (p->origins || p->is_computed)
		literals->items = (struct jdl_nodes){ 0 };
	return literals;
}
