#include "site/glue_section.h"

#include <string.h>
#include <strings.h>

#include "base/spelling.h"
#include "base/units.h"
#include "jdl/eval.h"
#include "jdl/parse.h"
#include "site/glue.h"
#include "site/keys.h"

static struct jdl_value evaluate(
    struct arena *a, const struct jdl_ad *glue, const struct jdl_node *node)
{
	return jdl_evaluate(
	    &(struct jdl_evaluator){ .arena = a, .other = glue }, (struct jdl_bound){ node, NULL });
}

/* MPI-START is an expression too, but one whose names mean nothing. */
static bool has_value(struct arena *a, const struct jdl_ad *glue, const struct jdl_node *node)
{
	if (node->kind == JDL_LIST) {
		FOR_EACH (item, &node->items)
			if (!has_value(a, glue, *item))
				return false;
		return true;
	}
	enum jdl_kind kind = evaluate(a, glue, node).kind;
	return node->kind == JDL_UNDEFINED || (kind != JDL_UNDEFINED && kind != JDL_ERROR);
}

static struct jdl_node *list_of_words(struct arena *a, const char *text, struct span at)
{
	struct jdl_node *list = jdl_node_new(a, JDL_LIST, at);
	struct strings words = strings_split(a, text, "{}," BLANKS);
	FOR_EACH (word, &words)
		VECTOR_PUSH(a, &list->items, jdl_string_new(a, *word, at));
	return list;
}

static const struct jdl_node *read_value(
    struct arena *a, const struct jdl_ad *glue, const char *name, struct span at, struct diags *d)
{
	const char *text = arena_strndup(a, at.src->text + at.begin, at.end - at.begin);
	bool has_quotes = strpbrk(text, "\"'") != NULL;
	bool is_list = *text == '{' ? string_ends_with(text, "}") : glue_is_tag_list(name);
	if (!has_quotes && is_list && glue_is_tag_list(name))
		return list_of_words(a, text, at);

	struct diags mistakes = diags_scratch(d);
	const struct jdl_node *value =
	    (string_starts_with(text, "\"{") ? site_parse_expression : jdl_parse_expression)(
	        a, at, &mistakes);
	if (value && has_value(a, glue, value))
		return value;
	/* Information systems publish bare text, such as Production or ce01:8443/cream-sge-long. */
	if (!has_quotes && is_list)
		return list_of_words(a, text, at);
	if (!has_quotes && *text && *text != '{')
		return jdl_string_new(a, text, at);

	diags_append(d, &mistakes);
	if (value) {
		diag_error(d, at, "bad-setting", "%s cannot be %s", string_excerpt(a, name),
		    span_excerpt(a, at));
		diag_hint(d, "put each piece of text in double quotes");
	}
	return NULL;
}

/* A limit that is no number would hold no job back. */
static const struct jdl_node *as_limit(struct arena *a, const struct jdl_ad *glue,
    const struct glue_attribute *attribute, const struct jdl_node *node, struct diags *d)
{
	struct jdl_value value = evaluate(a, glue, node);
	if (value.kind == JDL_STRING && parse_integer(value.text, &value.integer))
		return jdl_integer_new(a, value.integer, node->at);
	if (value.kind == JDL_INTEGER || value.kind == JDL_REAL)
		return node;
	diag_error(d, node->at, "bad-setting", "%s cannot be %s", attribute->name,
	    span_excerpt(a, node->at));
	diag_hint(d, "it takes a number without a unit, in %s",
	    attribute->scale == MINUTE_S ? "minutes" : resource_unit(attribute->resource));
	return NULL;
}

/* LDAP prints one line for each tag, so the lines of one file add up. */
static const struct jdl_node *as_tags(
    struct arena *a, const struct jdl_node *value, const struct jdl_node *earlier)
{
	struct jdl_node *list = jdl_node_new(a, JDL_LIST, value->at);
	if (earlier)
		list->items = earlier->items;
	if (value->kind != JDL_LIST) {
		VECTOR_PUSH(a, &list->items, value);
		return list;
	}
	FOR_EACH (item, &value->items)
		VECTOR_PUSH(a, &list->items, *item);
	return list;
}

/* Any name may be published, and GLUE's own differ by as little as Min and Max. */
static void warn_of_misspelling(const char *name, struct span at, struct diags *d)
{
	if (glue_find(name) || glue_is_tag_list(name))
		return;
	struct spelling spelling = { .written = name };
	const char *meant = glue_near_miss(name);
	if (meant)
		spelling_offer(&spelling, meant);
	if (spelling.best && spelling.best_distance == 1) {
		diag_warning(d, at, "unknown-key", "no job will ask for %s", name);
		diag_hint(d, "did you mean %s?", meant);
	}
}

void site_glue_set(
    struct arena *a, struct jdl_ad *glue, const struct ini_entry *entry, struct diags *d)
{
	size_t prefix_length = strncasecmp(entry->key, "other.", 6) == 0 ? strlen("other.") : 0;
	const char *name = string_replace(a, entry->key + prefix_length, ".", "");
	const struct jdl_node *value = read_value(a, glue, name, entry->value, d);
	if (value && glue_find(name))
		value = as_limit(a, glue, glue_find(name), value, d);
	if (!value)
		return;
	warn_of_misspelling(name, entry->key_at, d);

	const struct jdl_attribute *earlier = jdl_ad_find(glue, name);
	bool is_repeated = earlier && earlier->at.src == entry->key_at.src;
	if (glue_is_tag_list(name))
		value = as_tags(a, value, is_repeated ? earlier->value : NULL);
	else if (is_repeated)
		diag_warning(d, entry->value, "repeated-key",
		    "%s is set again; the value at %s is not used", string_excerpt(a, name),
		    span_place(a, earlier->at));
	jdl_ad_add(glue, entry->key_at, name, value);
}
