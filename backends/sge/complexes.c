#include "backends/sge/complexes.h"

#include <stdlib.h>

const struct config *sge_complex(const struct snapshot *snapshot, const char *name)
{
	FOR_EACH (complex, &snapshot->resources)
		if (string_equals(complex->name, name) ||
		    string_equals(config_value(complex, "shortcut"), name))
			return complex;
	return NULL;
}

bool sge_complex_is_amount(const struct config *complex)
{
	return string_equals(config_value(complex, "relop"), "<=") &&
	    strstr("INT DOUBLE MEMORY TIME RSMAP", config_text(complex, "type"));
}

bool sge_complex_is_consumable(const struct config *complex)
{
	return complex && !string_equals(config_value(complex, "consumable"), "NO");
}

const char *sge_complex_counting(const struct config *complex)
{
	return config_value(complex, SGE_ONLY_MEASURED) ? "NO" : config_text(complex, "consumable");
}

const char *sge_complex_per(const struct config *complex)
{
	const char *consumable = config_text(complex, "consumable");
	if (string_equals(consumable, "HOST"))
		return "host";
	return string_equals(consumable, "JOB") ? "job" : "slot";
}

bool sge_complex_is_limit(const struct config *complex)
{
	static const char *const limits[] = { "rt", "cpu", "fsize", "data", "stack", "core", "rss",
		"vmem" };
	const char *name = complex->name;
	for (size_t i = 0; i < COUNT_OF(limits); i++)
		if ((string_starts_with(name, "h_") || string_starts_with(name, "s_")) &&
		    string_equals(name + 2, limits[i]))
			return true;
	return false;
}

enum unit sge_complex_unit(const struct config *complex)
{
	const char *type = config_text(complex, "type");
	if (string_equals(type, "TIME"))
		return UNIT_SECONDS;
	return string_equals(type, "MEMORY") ? UNIT_BYTES : UNIT_COUNT;
}

/* strtod reads INFINITY and hexadecimal as Grid Engine does, but not octal. */
static double parse_number(const char *text, char **end)
{
	bool is_octal = *text == '0' && strspn(text, "01234567") == strspn(text, DIGITS ".:xX");
	return is_octal ? (double)strtoll(text, end, 8) : strtod(text, end);
}

double sge_parse_value(const char *text)
{
	static const char suffixes[] = "kKmMgGtT"; /* small letters are decimal */
	char *end;
	double value = parse_number(text, &end);
	if (end == text && *end != ':')
		return -1;
	while (*end == ':')
		value = value * 60 + strtod(end + 1, &end);
	const char *suffix = *end ? strchr(suffixes, *end) : NULL;
	if (*end && (!suffix || end[1]))
		return -1;
	for (ptrdiff_t step = suffix ? suffix - suffixes : -1; step >= 0; step -= 2)
		value *= step % 2 ? 1024 : 1000;
	if (value >= (double)CAPACITY_UNBOUNDED)
		return (double)CAPACITY_UNBOUNDED;
	return value >= 0 ? value : -1;
}

/* A resource map lists its members after their number: "GPU=2(gpu0 gpu1)". */
static const char *without_members(struct arena *a, const char *text)
{
	struct text rest = { .arena = a };
	for (const char *at = text; *at; at++) {
		if (*at == '(' && at > text && strchr(DIGITS, at[-1]) && strchr(at, ')'))
			at = strchr(at, ')');
		else
			text_add_char(&rest, *at);
	}
	return text_string(&rest);
}

struct config sge_parse_values(struct arena *a, const char *text)
{
	struct config values = { 0 };
	struct strings items =
	    strings_split(a, strchr(text, '(') ? without_members(a, text) : text, ", ");
	FOR_EACH (item, &items) {
		const char *equals = strchr(*item, '=');
		if (equals)
			config_set(a, &values, arena_strndup(a, *item, (size_t)(equals - *item)),
			    equals + 1);
	}
	return values;
}

bool sge_list_has(struct arena *a, const char *list, const char *word)
{
	struct strings words = strings_split(a, list, ", ");
	return strings_contain(&words, word);
}

const char *sge_in_queue(struct arena *a, const char *name, const struct config *queue)
{
	return arena_printf(a, "%s@%s", name, queue->name);
}
