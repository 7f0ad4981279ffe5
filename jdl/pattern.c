#include "jdl/pattern.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "jdl/operators.h"

enum {
	MAX_EXPANDED_BYTES = 2000,
	MAX_REPEATED_GROUPS = 4, /* glibc takes exponential time to compile many */
	MAX_EMPTY_WAYS = 8,      /* likewise, of going round a repeated group without a character */
	MAX_TEXT_BYTES = 1024,
	COMPILE_STEPS = 500,
};

/* The largest count in {n}, {n,} or {n,m}, where `interval` follows the brace. */
static int64_t interval_count(const char *interval)
{
	char *end;
	int64_t count = smaller_of(strtoll(interval, &end, 10), MAX_EXPANDED_BYTES);
	if (*end == ',')
		count = larger_of(
		    count + 1, smaller_of(strtoll(end + 1, NULL, 10), MAX_EXPANDED_BYTES));
	return larger_of(count, 1);
}

/*
 * regcomp copies what {n} and + repeat, so a short pattern can fill the memory. This bounds the
 * size of the compiled form from above, or returns -1 for a pattern that is not safe at any size.
 */
static int64_t expanded_bytes(const char *pattern)
{
	int64_t atom_bytes = 0;
	int64_t total_bytes = 0;
	int repetitions = 0;
	for (const char *c = pattern; *c && total_bytes <= MAX_EXPANDED_BYTES; c++) {
		bool is_repetition = strchr("*+?{", *c) != NULL;
		if (is_repetition && c > pattern && strchr(")*+?}", c[-1]) &&
		    (*c == '{' || ++repetitions > MAX_REPEATED_GROUPS))
			return -1;
		if (*c == '\\' && c[1] && strchr("123456789bB<>`'", *++c))
			return -1; /* back-references and word anchors backtrack */
		if (is_repetition)
			total_bytes += atom_bytes * (*c == '{' ? interval_count(c + 1) * 4 : 1);
		total_bytes += strchr("^$", *c) ? 100 : 1;
		atom_bytes = *c == ')' ? total_bytes : 4;
	}
	return total_bytes > MAX_EXPANDED_BYTES ? -1 : total_bytes;
}

/* Whether too many parts that can match nothing come before the end of a repeated group. */
static bool has_empty_loops(const char *pattern)
{
	int empty_ways = 0;
	for (const char *c = strchr(pattern, '('); c && *c && c[1]; c++) {
		empty_ways += strchr("*?{^$", *c) || (strchr("(|", *c) && strchr("|)", c[1]));
		bool is_loop = *c == ')' && strspn(c + 1, "*+?") > strspn(c + 1, "?");
		if (is_loop && empty_ways > MAX_EMPTY_WAYS)
			return true;
	}
	return false;
}

/* POSIX has no \d. */
static const char *spell_out_digits(struct arena *a, const char *pattern)
{
	struct text posix = { .arena = a };
	bool is_in_brackets = false;
	for (const char *c = pattern; *c; c++) {
		if (string_starts_with(c, "\\d")) {
			text_add(&posix, is_in_brackets ? "0-9" : "[0-9]");
			c++;
			continue;
		}
		if (*c == '\\' && c[1])
			text_add_char(&posix, *c++);
		else if (*c == '[' || *c == ']')
			is_in_brackets = *c == '[';
		text_add_char(&posix, *c);
	}
	return text_string(&posix);
}

struct jdl_value pattern_match(
    struct jdl_evaluator *e, const char *pattern, const char *text, bool ignores_case)
{
	int64_t size_bytes = expanded_bytes(pattern);
	size_t text_bytes = strlen(text);
	if (size_bytes < 0 || text_bytes > MAX_TEXT_BYTES || has_empty_loops(pattern))
		return value_error("the regular expression is too complex, or its text too long");
	/* regexec starts afresh at each byte, and may build a new state at each step. */
	size_t search_steps = text_bytes * text_bytes / 2;
	if (!jdl_spend(e,
	        COMPILE_STEPS + search_steps +
	            (size_t)size_bytes * (text_bytes + 100) / JDL_STEP_BYTES))
		return value_error("too much work");

	regex_t compiled;
	int flags = REG_EXTENDED | REG_NOSUB | (ignores_case ? REG_ICASE : 0);
	if (regcomp(&compiled, spell_out_digits(e->arena, pattern), flags) != 0)
		return value_error("the regular expression is malformed");
	bool matches = regexec(&compiled, text, 0, NULL, 0) == 0;
	regfree(&compiled);
	return value_boolean(matches);
}
