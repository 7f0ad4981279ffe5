#include "jdl/pattern.h"

#include "base/text.h"
#include "jdl/pattern_module.h"

enum {
	MAX_PATTERN_BYTES = 2000,
	MAX_TEXT_BYTES = 1024,
};

static void add_literal(struct text *perl, char c)
{
	if (!strchr(LETTERS DIGITS, c))
		text_add_char(perl, '\\');
	text_add_char(perl, c);
}

/* Returns the closing bracket, or NULL. In POSIX's sets a backslash stands for itself. */
static const char *add_set(struct text *perl, const char *c)
{
	bool is_negated = *c == '^';
	text_add(perl, is_negated ? "[^" : "[");
	c += is_negated;
	for (const char *first = c; *c && (*c != ']' || c == first); c++) {
		const char *class_end = string_starts_with(c, "[:") ? strstr(c + 2, ":]") : NULL;
		if (class_end) {
			text_add_bytes(perl, c, (size_t)(class_end + 2 - c));
			c = class_end + 1;
		} else if (*c == '[' && (c[1] == '.' || c[1] == '=') && c[2] && c[3] == c[1] &&
		    c[4] == ']') {
			add_literal(perl, c[2]);
			c += 4;
		} else if (string_starts_with(c, "\\d")) {
			text_add(perl, "0-9");
			c++;
		} else if (*c == '-') {
			text_add_char(perl, *c);
		} else {
			add_literal(perl, *c);
		}
	}
	text_add_char(perl, ']');
	return *c ? c : NULL;
}

/* Adds a character, an escape or a set. Returns its last byte, or NULL. */
static const char *add_atom(struct text *perl, const char *c)
{
	if (*c == '[')
		return add_set(perl, c + 1);
	if (*c != '\\') {
		text_printf(perl, "%s%c", *c == ')' ? "\\" : "", *c);
		return c;
	}
	/* These are anchors to GNU, and plain text to Perl. */
	if (!*++c || strchr("<>`'", *c))
		return NULL;
	if (strchr("dwWsSbB123456789", *c))
		text_printf(perl, "\\%c", *c);
	else
		add_literal(perl, *c);
	return c;
}

/* Adds *, +, ? or {n,m}. Returns its last byte, or NULL. */
static const char *add_repetition(struct text *perl, const char *c)
{
	text_add_char(perl, *c);
	if (*c != '{')
		return c;
	size_t length = strspn(++c, DIGITS ",");
	text_printf(perl, "%s%.*s}", *c == ',' ? "0" : "", (int)length, c);
	return length && c[length] == '}' ? c + length : NULL;
}

/* The same pattern in the syntax of PCRE2, or NULL if it is malformed. */
static const char *as_perl(struct arena *a, const char *pattern)
{
	struct text perl = { .arena = a };
	size_t group_begins[MAX_PATTERN_BYTES];
	size_t depth = 0;
	size_t atom_begin = 0;
	bool can_repeat = false;
	bool is_repeated = false;
	for (const char *c = pattern; *c; c++) {
		bool is_repetition = strchr("*+?{", *c) != NULL;
		/*
		 * a+? means (a+)?, where Perl would read a lazy +. And without backtracking,
		 * PCRE2 keeps a state for each length of a+, but only one for (?:a)+.
		 */
		if ((is_repetition && is_repeated) || *c == '+') {
			const char *atom = arena_strdup(a, text_string(&perl) + atom_begin);
			perl.length = atom_begin;
			text_printf(&perl, "(?:%s)", atom);
		}
		is_repeated = is_repetition;
		if (is_repetition) {
			c = can_repeat ? add_repetition(&perl, c) : NULL;
		} else if (*c == ')' && depth) {
			can_repeat = true;
			atom_begin = group_begins[--depth];
			text_add_char(&perl, *c);
		} else {
			can_repeat = !strchr("(|^$", *c);
			atom_begin = perl.length;
			if (*c == '(')
				group_begins[depth++] = atom_begin;
			c = add_atom(&perl, c);
		}
		if (!c)
			return NULL;
	}
	return text_string(&perl);
}

struct jdl_value pattern_match(
    struct jdl_evaluator *e, const char *pattern, const char *text, bool ignores_case)
{
	if (strlen(pattern) > MAX_PATTERN_BYTES || strlen(text) > MAX_TEXT_BYTES)
		return value_error("the regular expression or its text is too long");
	if (!jdl_spend(e, strlen(pattern)))
		return value_error("too much work");
	const char *perl = as_perl(e->arena, pattern);
	if (!perl)
		return value_error("the regular expression is malformed");

	/* Unless it is anchored, the count of steps begins anew at each byte of the text. */
	struct pattern_search search = {
		.perl = arena_printf(e->arena, "^.*?(?:%s)", perl),
		.text = text,
		.ignores_case = ignores_case,
		.evaluator = e,
		.spend = jdl_spend,
	};
	enum pattern_result result = MODULE(pattern)->search(&search);
	if (result == PATTERN_MALFORMED)
		return value_error("the regular expression is malformed");
	if (result == PATTERN_TOO_COMPLEX)
		return value_error("the regular expression is too complex");
	return value_boolean(result == PATTERN_FOUND);
}
