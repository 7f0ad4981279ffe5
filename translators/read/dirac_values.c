#include "translators/read/dirac_values.h"

#include <inttypes.h>

#include "base/units.h"
#include "translators/sizes.h"

static struct label take(const struct dirac_pass *p, const char *name)
{
	struct jdl_attribute *attribute = jdl_ad_find(p->from, name);
	if (!attribute)
		return (struct label){ .how = name };
	attribute->is_referenced = true;
	return (struct label){ attribute->value->text, attribute->at, name };
}

static const char *without_quotes(struct arena *a, const char *text)
{
	return string_trim(a, string_replace(a, text, "\"", ""));
}

/* DIRAC's server makes no difference between a list of one entry and that entry. */
static const char *only_entry(struct arena *a, const char *text)
{
	if (*text != '{' || !string_ends_with(text, "}") || strchr(text, ','))
		return text;
	return string_trim(a, arena_strndup(a, text + 1, strlen(text) - 2));
}

struct label dirac_text(const struct dirac_pass *p, const char *name)
{
	struct label value = take(p, name);
	if (!value.text)
		return value;
	value.text = only_entry(p->arena, value.text);
	if (*value.text == '{') {
		diag_error(
		    p->diags, value.from, "wrong-type", "%s takes one value, not a list", name);
		return (struct label){ .how = name };
	}
	const char *inner = strchr(value.text + (*value.text == '"'), '"');
	if (inner && inner[1]) {
		diag_warning(p->diags, value.from, "dirac-differs",
		    "DIRAC deletes every double quote in %s, and knows no \\\"", name);
		diag_hint(p->diags, "use single quotes inside the value");
	}
	value.text = without_quotes(p->arena, value.text);
	value.text = *value.text ? value.text : NULL;
	return value;
}

struct amount dirac_integer(const struct dirac_pass *p, const char *name, int64_t min, int64_t max)
{
	struct label written = dirac_text(p, name);
	int64_t value;
	if (!written.text)
		return (struct amount){ 0 };
	if (!parse_integer(written.text, &value))
		diag_error(p->diags, written.from, "wrong-type",
		    "%s must be a whole number, not %s", name,
		    string_excerpt(p->arena, written.text));
	else if (value < min || value > max)
		diag_error(p->diags, written.from, "out-of-range",
		    "%s must be between %" PRId64 " and %" PRId64 ", not %" PRId64, name, min, max,
		    value);
	else
		return amount_of(value, written.from, name);
	return (struct amount){ 0 };
}

/* As in {"a" "b"}. */
static bool lacks_comma(const char *item)
{
	int quotes = 0;
	for (; *item; item++)
		quotes += *item == '"';
	return quotes > 2;
}

/* The braces of the list go, and those of ${NAME} stay. */
static void trim_list_end(char *item)
{
	ptrdiff_t unmatched = 0;
	for (const char *c = item; *c; c++)
		unmatched += (*c == '}') - (*c == '{');
	for (size_t end = strlen(item); end && strchr("} \t", item[end - 1]); item[--end] = '\0')
		if (item[end - 1] == '}' && unmatched-- <= 0)
			break;
}

struct labels dirac_list(const struct dirac_pass *p, const char *name)
{
	struct labels items = { 0 };
	struct label value = take(p, name);
	/* "%(name)s" may have put a list between quotes. */
	if (value.text && string_starts_with(value.text, "\"{") &&
	    string_ends_with(value.text, "}\""))
		value.text = without_quotes(p->arena, value.text);
	bool has_braces = value.text && *value.text == '{';
	for (const char *rest = value.text; rest && *rest; rest += *rest == ',') {
		size_t length = strcspn(rest, ",");
		size_t opening = has_braces ? strspn(rest, "{ \t") : 0;
		char *item = arena_strndup(p->arena, rest + opening, length - opening);
		rest += length;
		if (has_braces)
			trim_list_end(item);
		if (lacks_comma(item))
			diag_warning(p->diags, value.from, "missing-comma",
			    "no comma stands between the strings of %s, so they are joined",
			    string_excerpt(p->arena, item));
		struct label label = { without_quotes(p->arena, item), value.from, name };
		if (*label.text)
			VECTOR_PUSH(p->arena, &items, label);
		if (items.count > JOB_MAX_SANDBOX_ENTRIES) {
			diag_error(p->diags, value.from, "too-large", "%s has more than %d entries",
			    name, JOB_MAX_SANDBOX_ENTRIES);
			return (struct labels){ 0 };
		}
	}
	return items;
}

void dirac_put_text(const struct dirac_pass *p, const char *name, struct label text)
{
	if (text.text)
		jdl_ad_add(p->to, text.from, name, jdl_string_new(p->arena, text.text, text.from));
}

void dirac_put_integer(const struct dirac_pass *p, const char *name, struct amount number)
{
	if (number.is_set)
		jdl_ad_add(
		    p->to, number.from, name, jdl_integer_new(p->arena, number.value, number.from));
}

void dirac_put_list(const struct dirac_pass *p, const char *name, const struct labels *items)
{
	if (!items->count)
		return;
	struct jdl_node *list = jdl_node_new(p->arena, JDL_LIST, items->items[0].from);
	FOR_EACH (item, items)
		VECTOR_PUSH(
		    p->arena, &list->items, jdl_string_new(p->arena, item->text, item->from));
	jdl_ad_add(p->to, list->at, name, list);
}
