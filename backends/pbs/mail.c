#include "backends/pbs/mail.h"

#define NO_BREAK_SPACE "\xc2\xa0"

/* As far as PBS's output needs it: = is all that gets encoded, and long lines are broken. */
static const char *without_quoted_printable(struct arena *a, const char *text)
{
	if (!strstr(text, " =3D "))
		return text;
	text = string_replace(a, string_replace(a, text, "=\r\n", ""), "=\n", "");
	return string_replace(a, string_replace(a, text, "=20", " "), "=3D", "=");
}

const char *pbs_unquoted(struct arena *a, const char *text)
{
	struct text plain = { .arena = a };
	text = string_replace(a, without_quoted_printable(a, text), NO_BREAK_SPACE, " ");
	struct strings lines = strings_split(a, text, "\r\n");
	FOR_EACH (line, &lines) {
		bool is_quoted = (*line)[strspn(*line, " ")] == '>';
		text_printf(&plain, "%s\n", is_quoted ? *line + strspn(*line, "> ") : *line);
	}
	return text_string(&plain);
}

static bool is_attribute(const char *line)
{
	return strstr(line, " = ") || string_ends_with(line, " =");
}

/* A node's name is known by the line after it. */
static bool continues(const char *line, const char *previous, const char *next)
{
	if (is_attribute(line) || string_starts_with(next, "state =") ||
	    string_starts_with(next, "Mom ="))
		return false;
	return string_ends_with(previous, " =") || string_ends_with(previous, ",") ||
	    string_starts_with(previous, "status =") ||
	    string_starts_with(previous, "properties =");
}

const char *pbs_unwrapped(struct arena *a, const char *text)
{
	struct strings raw_lines = strings_split(a, text, "\n");
	struct strings lines = { 0 };
	FOR_EACH (line, &raw_lines)
		if ((*line)[strspn(*line, BLANKS)])
			strings_add(a, &lines, string_trim(a, *line));

	struct text whole = { .arena = a };
	size_t line_start = 0;
	for (size_t i = 0; i < lines.count; i++) {
		const char *previous = text_string(&whole) + line_start;
		if (!continues(
		        lines.items[i], previous, i + 1 < lines.count ? lines.items[i + 1] : "")) {
			text_add_char(&whole, '\n');
			line_start = whole.length;
		} else if (string_ends_with(previous, " =")) {
			text_add_char(&whole, ' ');
		}
		text_add(&whole, lines.items[i]);
	}
	return text_string(&whole);
}
