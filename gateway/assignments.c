#include "gateway/assignments.h"

#include <string.h>

#include "translators/words.h"

/* Commands, and expansions with an operator such as ${NAME:-default}. */
static bool needs_shell(const char *c)
{
	if (string_starts_with(c, "${"))
		return c[2 + strspn(c + 2, LETTERS DIGITS "_")] != '}';
	return *c == '`' || string_starts_with(c, "$(");
}

/* The length of the first shell word; false if it needs a shell, never ends or starts a command. */
static bool measure_value(const char *text, size_t *length)
{
	char quote = 0;
	const char *c = text;
	for (; *c && (quote || !strchr(" \t;", *c)); c++) {
		if (quote != '\'' && needs_shell(c))
			return false;
		if (!quote && strchr("()|&<>", *c))
			return false;
		if (*c == '\\' && quote != '\'' && c[1])
			c++;
		else if (*c == quote)
			quote = 0;
		else if (!quote && strchr("'\"", *c))
			quote = *c;
	}
	*length = (size_t)(c - text);
	return !quote && strchr("#;", c[strspn(c, " \t")]);
}

static struct assignment read_line(struct arena *a, const char *line, struct span at)
{
	struct assignment assignment = { .at = at, .text = line };
	if (string_starts_with(line, "export "))
		line = string_trim(a, line + strlen("export "));
	const char *name = arena_strndup(a, line, strcspn(line, "[="));
	const char *rest = line + strlen(name);
	size_t digits = *rest == '[' ? strspn(rest + 1, DIGITS) : 0;
	if (digits && rest[1 + digits] == ']') {
		assignment.index = arena_strndup(a, rest + 1, digits);
		rest += digits + strlen("[]");
	}
	size_t length;
	struct words words = { 0 };
	if (!is_variable_name(name) || *rest != '=' || !measure_value(rest + 1, &length) ||
	    !words_split(a, arena_strndup(a, rest + 1, length), at, false, &words,
	        &(struct diags){ .arena = a }))
		return assignment;
	assignment.name = name;
	rest += 1 + length;
	rest += strspn(rest, "; \t");
	assignment.rest = *rest == '#' ? "" : rest;
	assignment.value = words.count ? words.items[0] : word_literal(a, "");
	/* A shell neither splits nor globs what it assigns. */
	FOR_EACH (piece, &assignment.value) {
		if (piece->kind == PIECE_BARE)
			piece->kind = PIECE_QUOTED;
		else if (piece->kind == PIECE_SPLIT_VARIABLE)
			piece->kind = PIECE_VARIABLE;
	}
	return assignment;
}

struct assignments assignments_read(struct arena *a, const struct source *src)
{
	struct assignments all = { 0 };
	for (size_t begin = 0, length; begin < src->length; begin += length + 1) {
		length = strcspn(src->text + begin, "\n");
		const char *first = src->text + begin + strspn(src->text + begin, " \t\r");
		if (!*first || *first == '#' || *first == '\n')
			continue;
		const char *line = string_trim(a, arena_strndup(a, src->text + begin, length));
		struct span at = { src, (uint32_t)begin, (uint32_t)(begin + length) };
		VECTOR_PUSH(a, &all, read_line(a, line, at));
	}
	return all;
}
