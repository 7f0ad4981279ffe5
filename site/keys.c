#include "site/keys.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/reals.h"
#include "base/spelling.h"
#include "base/units.h"
#include "jdl/parse.h"
#include "site/resources.h"

/* clang-format off */
const struct site_key site_keys[] = {
#define SITE_KEY(section, name, kind, choices, default_text, help) \
	{ #section, #name, KEY_##kind, choices, default_text, help, offsetof(struct site, section##_##name) },
#include "site/keys/all.def"

#define ROW(section, name, kind, member, help) \
	{ #section, name, KEY_##kind, NULL, NULL, help, offsetof(struct section, member) },
#define RULE_KEY(name, kind, help) ROW(rule, #name, kind, name, help)
#include "site/keys/rule.def"
#define MEASURE(name, kind, resource, scope, help) \
	ROW(rule, "default_" #name, kind, defaults[MEASURE_##name], "The " help ", if none is asked for.") \
	ROW(rule, "min_" #name, kind, minima[MEASURE_##name], "Raise a smaller request for " help " to this.") \
	ROW(rule, "max_" #name, kind, maxima[MEASURE_##name], "Refuse a larger request for " help ".")
#include "site/keys/measure.def"
#undef MEASURE

	ROW(profile, "cores", POSITIVE, cores, "The cores.")
	ROW(profile, "gpus", COUNT, gpus, "The GPUs on each host.")
#define MEASURE(name, kind, resource, scope, help) \
	ROW(profile, #name, kind, sizes[MEASURE_##name], "The " help ".")
#include "site/keys/measure.def"

	ROW(vo, "users", NAMES, users, "The VO's accounts. Patterns such as atlas* work.")
	ROW(vo, "groups", NAMES, groups, "The Unix groups of its accounts. Patterns work.")
	ROW(vo, "issuers", NAMES, issuers, "Its token issuers, written exactly as in the tokens.")
	{ 0 },
};
/* clang-format on */

#define WORD_BYTES LETTERS DIGITS "_.@+*?{}=:/-"

bool site_section_is_named(const char *section)
{
	return string_is_one_of(section, "rule profile vo");
}

bool site_section_check(const char *section, struct span at, struct diags *d)
{
	struct spelling spelling = { .written = section };
	for (const struct site_key *key = site_keys; key->name; key++)
		if (strcasecmp(key->section, section) == 0)
			return true;
	for (const struct site_key *key = site_keys; key->name; key++)
		spelling_offer(&spelling, key->section);
	spelling_offer(&spelling, "glue");

	diag_error(d, at, "unknown-section", "there is no section [%s]",
	    string_excerpt(d->arena, section));
	if (spelling.best)
		diag_hint(d, "did you mean [%s]?", spelling.best);
	return false;
}

static void hint_at_key(const char *section, const char *name, struct diags *d)
{
	struct spelling spelling = { .written = name };
	const char *longer = NULL;
	const char *other_section = NULL;
	for (const struct site_key *key = site_keys; key->name; key++) {
		if (strcasecmp(key->section, section) == 0) {
			spelling_offer(&spelling, key->name);
			if (!longer && *name && string_starts_with(key->name, name))
				longer = key->name;
		} else if (!other_section && strcasecmp(key->name, name) == 0) {
			other_section = key->section;
		}
	}
	if (spelling.best || longer)
		diag_hint(d, "did you mean %s?", spelling.best ? spelling.best : longer);
	else if (other_section)
		diag_hint(d, "it belongs in [%s]", other_section);
	else
		diag_hint(d, "cebatch reference site-keys lists them all");
}

const struct site_key *site_key_find(
    const char *section, const char *name, struct span at, struct diags *d)
{
	for (const struct site_key *key = site_keys; key->name; key++)
		if (*key->name == (*name | 0x20) && strcasecmp(key->name, name) == 0 &&
		    strcasecmp(key->section, section) == 0)
			return key;
	diag_error(
	    d, at, "unknown-key", "[%s] has no key %s", section, string_excerpt(d->arena, name));
	if (!d->dropped_count) /* the search is slow, and its hint would be dropped too */
		hint_at_key(section, name, d);
	return NULL;
}

const char *site_key_expectation(struct arena *a, const struct site_key *key)
{
	static const char *const expectations[] = {
		[KEY_TEXT] = "text",
		[KEY_LINES] = "text",
		[KEY_WORD] = "one word",
		[KEY_WORDS] = "words",
		[KEY_NAMES] = "names, separated by blanks",
		[KEY_PATH] = "an absolute path",
		[KEY_PATHS] = "paths that start with / or a variable, separated by blanks",
		[KEY_FLAG] = "yes or no",
		[KEY_COUNT] = "a whole number",
		[KEY_POSITIVE] = "a whole number from 1",
		[KEY_DECIMAL] = "a number above 0, such as 12.5",
		[KEY_SECONDS] = "seconds, or a time such as 90m or 48:00:00",
		[KEY_MIB] = "MiB, or a size such as 2G",
		[KEY_CHOICE] = "one of ",
		[KEY_CHOICES] = "any of ",
		[KEY_EXPRESSION] = "an expression",
	};
	return arena_printf(a, "%s%s%s", expectations[key->kind],
	    key->kind == KEY_PATH && key->choices ? ", or " : "",
	    key->choices ? string_replace(a, key->choices, " ", ", ") : "");
}

/* The choice's own spelling, or NULL. */
static const char *find_choice(struct arena *a, const char *choices, const char *text)
{
	struct strings words = strings_split(a, choices, " ");
	FOR_EACH (word, &words)
		if (strcasecmp(*word, text) == 0)
			return *word;
	return NULL;
}

static bool is_word(const char *text)
{
	return string_is_made_of(text, WORD_BYTES) && *text != '-';
}

static bool parse_words(struct arena *a, const struct site_key *key, struct setting *setting)
{
	setting->words = strings_split(a, setting->text, "," BLANKS);
	FOR_EACH (word, &setting->words) {
		if (key->choices)
			*word = find_choice(a, key->choices, *word);
		if (!*word || !is_word(*word))
			return false;
	}
	return true;
}

/* How else to write a time or size that could be read in two ways; NULL if it is clear. */
static const char *clearer_form(const struct site_key *key, const char *text)
{
	const char *colon = strchr(text, ':');
	if (key->kind == KEY_SECONDS && colon && colon == strrchr(text, ':'))
		return "hours or minutes? write HH:MM:SS, or give a unit, as in 48h";
	if ((key->kind == KEY_SECONDS || key->kind == KEY_MIB) && strchr(text, '.') &&
	    string_is_made_of(text, DIGITS "."))
		return "write thousands without a point, and a fraction with its unit";
	return NULL;
}

static bool parse_decimal(const char *text, int64_t *scaled)
{
	char *end;
	double value = strtod(text, &end);
	if (*end || !string_is_made_of(text, DIGITS ".") || value > (double)JOB_MAX_CORES)
		return false;
	*scaled = (int64_t)round_to_nearest(value * SETTING_DECIMAL_SCALE);
	return *scaled > 0;
}

static bool parse_value(struct arena *a, const struct site_key *key, struct setting *setting)
{
	const char *text = setting->text;
	int64_t *number = &setting->number;
	switch (key->kind) {
	case KEY_LINES:
		strings_add(a, &setting->words, text);
		return !strpbrk(text, "\r\n");
	case KEY_WORD:
		return is_word(text);
	case KEY_WORDS:
	case KEY_CHOICES:
		return parse_words(a, key, setting);
	case KEY_NAMES:
		setting->words = strings_split(a, text, "," BLANKS);
		return true;
	case KEY_PATHS:
		setting->words = strings_split(a, text, "," BLANKS);
		FOR_EACH (path, &setting->words)
			if (**path != '/' && **path != '$')
				return false;
		return true;
	case KEY_PATH:
		return *text == '/' || string_equals(text, key->choices);
	case KEY_FLAG:
		*number = string_is_one_of(text, "yes true on 1");
		return *number || string_is_one_of(text, "no false off 0");
	case KEY_COUNT:
	case KEY_POSITIVE:
		return parse_integer(text, number) && *number >= (key->kind == KEY_POSITIVE) &&
		    *number <= JOB_MAX_CORES;
	case KEY_DECIMAL:
		return parse_decimal(text, number);
	case KEY_SECONDS:
		return parse_duration_s(text, number) && *number > 0 && *number <= JOB_MAX_WALL_S;
	case KEY_MIB:
		if (!parse_size_bytes(text, MIB_BYTES, number))
			return false;
		*number = divide_up(*number, MIB_BYTES);
		return *number > 0 && *number <= JOB_MAX_MIB;
	case KEY_CHOICE:
		setting->text = find_choice(a, key->choices, text);
		return setting->text != NULL;
	default:
		return true;
	}
}

static const char *unquoted(struct arena *a, struct span value)
{
	const char *text = value.src->text + value.begin;
	size_t length = value.end - value.begin;
	bool is_quoted = length >= 2 && strchr("\"'", *text) &&
	    memchr(text + 1, *text, length - 1) == text + length - 1;
	return is_quoted ? arena_strndup(a, text + 1, length - 2) : arena_strndup(a, text, length);
}

const struct jdl_node *site_parse_expression(struct arena *a, struct span value, struct diags *d)
{
	const char *text = value.src->text;
	struct diags unheard = { .arena = a };
	if (value.end - value.begin >= 2 && text[value.begin] == '"' &&
	    text[value.end - 1] == '"') {
		struct span inside = { value.src, value.begin + 1, value.end - 1 };
		const struct jdl_node *node = jdl_parse_expression(a, inside, &unheard);
		if (node)
			return node;
	}
	const struct jdl_node *node = jdl_parse_expression(a, value, d);
	return node && node->kind == JDL_STRING ? jdl_parse_embedded(a, node, d) : node;
}

static struct setting *setting_of(const struct site_key *key, void *owner)
{
	return (struct setting *)((char *)owner + key->offset);
}

static void set_default(struct arena *a, const struct site_key *key, struct setting *setting)
{
	*setting = (struct setting){ .text = key->default_text };
	if (setting->text)
		parse_value(a, key, setting);
}

bool site_key_assign(
    struct arena *a, const struct site_key *key, void *owner, struct span value, struct diags *d)
{
	struct setting *setting = setting_of(key, owner);
	const char *text = unquoted(a, value);
	if (!*text && key->kind != KEY_EXPRESSION) {
		set_default(a, key, setting);
		return true;
	}
	if (setting->at.src == value.src && key->kind != KEY_LINES)
		diag_warning(d, value, "repeated-key",
		    "%s is set again; the value at %s is not used", key->name,
		    span_place(a, setting->at));

	setting->text = text;
	setting->at = value;
	if (key->kind == KEY_EXPRESSION) {
		setting->expression = site_parse_expression(a, value, d);
		return setting->expression != NULL;
	}
	const char *advice = clearer_form(key, text);
	if (!advice && parse_value(a, key, setting))
		return true;
	diag_error(d, value, "bad-setting", "%s cannot be %s", key->name, string_excerpt(a, text));
	if (advice)
		diag_hint(d, "%s", advice);
	else
		diag_hint(d, "it takes %s", site_key_expectation(a, key));
	return false;
}

void site_keys_set_defaults(struct arena *a, struct site *site)
{
	for (const struct site_key *key = site_keys; key->name; key++)
		if (key->default_text)
			set_default(a, key, setting_of(key, site));
}
