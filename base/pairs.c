#include "base/pairs.h"

#include "base/units.h"
#include "base/uri.h"

#define KEPT_SIGNS "/=:@,+*"

/* So that a line fits in the 8 KiB that syslog daemons take. */
enum { LOGGED_VALUE_MAX_BYTES = 600 };

void pairs_set(struct pairs *p, const char *name, const char *value)
{
	if (!value)
		return;
	FOR_EACH (pair, p) {
		if (string_equals(pair->name, name)) {
			pair->value = value;
			return;
		}
	}
	VECTOR_PUSH(p->arena, p, (struct pair){ name, value });
}

void pairs_set_number(struct pairs *p, const char *name, int64_t value)
{
	pairs_set(p, name, format_integer(p->arena, value));
}

const char *pairs_get(const struct pairs *p, const char *name)
{
	FOR_EACH (pair, p)
		if (string_equals(pair->name, name))
			return pair->value;
	return NULL;
}

static const char *as_line(
    const struct pairs *p, const char *(*spell)(struct arena *a, const char *value))
{
	struct text line = { .arena = p->arena };
	FOR_EACH (pair, p)
		text_printf(&line, "%s%s=%s", line.length ? " " : "", pair->name,
		    spell(p->arena, pair->value));
	return text_string(&line);
}

static const char *spell_for_log(struct arena *a, const char *value)
{
	const char *encoded = uri_encode(a, value, KEPT_SIGNS);
	size_t length = strlen(encoded);
	if (length <= LOGGED_VALUE_MAX_BYTES)
		return encoded;
	length = LOGGED_VALUE_MAX_BYTES - strlen("...");
	while (encoded[length - 1] == '%' || encoded[length - 2] == '%')
		length--;
	return arena_printf(a, "%.*s...", (int)length, encoded);
}

static const char *spell_for_file(struct arena *a, const char *value)
{
	const char *encoded = uri_encode(a, value, KEPT_SIGNS);
	if (string_equals(encoded, value) || !string_equals(string_printable(a, value), value))
		return encoded;
	return arena_printf(
	    a, "\"%s\"", string_replace(a, string_replace(a, value, "\\", "\\\\"), "\"", "\\\""));
}

const char *pairs_for_log(const struct pairs *p)
{
	return as_line(p, spell_for_log);
}

const char *pairs_for_file(const struct pairs *p)
{
	return as_line(p, spell_for_file);
}

/* These two return what follows the value; this one NULL if the quote is not closed. */
static const char *read_quoted(const char *text, struct text *value)
{
	for (; *text && *text != '"'; text++) {
		text += *text == '\\' && (text[1] == '"' || text[1] == '\\');
		text_add_char(value, *text);
	}
	return *text ? text + 1 : NULL;
}

static const char *read_encoded(const char *text, struct text *value)
{
	size_t length = strcspn(text, BLANKS);
	const char *encoded = arena_strndup(value->arena, text, length);
	const char *decoded = uri_decode(value->arena, encoded);
	text_add(value, decoded ? decoded : encoded);
	return text + length;
}

const char *pairs_read(struct pairs *p, const char *line)
{
	struct arena *a = p->arena;
	while (*(line += strspn(line, BLANKS)) && *line != '#') {
		size_t length = strspn(line, LETTERS "_-");
		if (!length || line[length] != '=')
			return arena_printf(a,
			    "expected NAME=VALUE at %s; a value with blanks needs double quotes",
			    string_excerpt(a, line));
		const char *name = arena_strndup(a, line, length);
		struct text value = { .arena = a };
		line += length + 1;
		if (*line == '\'')
			return "a value takes double quotes, not single ones";
		line = *line == '"' ? read_quoted(line + 1, &value) : read_encoded(line, &value);
		if (!line)
			return "a quote is not closed";
		if (pairs_get(p, name))
			return arena_printf(a, "%s comes twice", string_excerpt(a, name));
		pairs_set(p, name, text_string(&value));
	}
	return NULL;
}
