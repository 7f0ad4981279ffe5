#include "translators/read/attributes.h"

#include <inttypes.h>
#include <string.h>

#include "base/spelling.h"
#include "base/units.h"
#include "site/glue.h"
#include "translators/read/known_attributes.h"
#include "translators/sizes.h"

enum { MAX_LIST_NESTING = 8 };

struct jdl_bound attribute_take(const struct attribute_reader *r, const char *name, struct span *at)
{
	const struct jdl_scope *scope = r->scope;
	struct jdl_attribute *attribute = jdl_ad_find(scope->ad, name);
	if (!attribute && scope->parent && known_attribute_find(name)->use == ATTRIBUTE_INHERITED) {
		scope = scope->parent;
		attribute = jdl_ad_find(scope->ad, name);
	}
	if (!attribute)
		return (struct jdl_bound){ 0 };
	attribute->is_referenced = true;
	if (at)
		*at = attribute->at;
	return (struct jdl_bound){ attribute->value, scope };
}

/* False if the attribute is absent or empty. */
static bool take_value(
    const struct attribute_reader *r, const char *name, struct jdl_value *value, struct span *at)
{
	struct jdl_bound expression = attribute_take(r, name, at);
	if (!expression.node || expression.node->kind == JDL_UNDEFINED)
		return false;
	*value = jdl_evaluate(r->evaluator, expression);
	return value->kind != JDL_STRING || *value->text;
}

static void report_value(const struct attribute_reader *r, const char *name, struct jdl_value value,
    struct span at, const char *expected)
{
	if (value.kind == JDL_ERROR) {
		diag_error(r->diags, at, "bad-expression", "%s cannot be worked out: %s", name,
		    value.text);
	} else if (value.kind == JDL_UNDEFINED && value.origin.node) {
		const char *missing = span_excerpt(r->arena, value.origin.node->at);
		diag_error(r->diags, value.origin.node->at, "undefined-name",
		    "%s refers to %s, which the job does not define", name, missing);
		diag_hint(r->diags, "text needs double quotes: \"%s\"",
		    string_replace(r->arena, missing, "'", ""));
	} else if (value.kind == JDL_STRING) {
		diag_error(r->diags, at, "wrong-type", "%s must be %s, not \"%s\"", name, expected,
		    string_excerpt(r->arena, value.text));
	} else {
		diag_error(r->diags, at, "wrong-type", "%s must be %s, not %s", name, expected,
		    value.kind == JDL_REAL ? "a fraction" : jdl_kind_name(value.kind));
	}
}

const char *attribute_value_text(
    const struct attribute_reader *r, const char *name, struct jdl_value value, struct span at)
{
	if (value.kind == JDL_STRING)
		return value.text;
	if (value.kind == JDL_INTEGER)
		return format_integer(r->arena, value.integer);
	if (value.kind == JDL_REAL && value.origin.node)
		return value.origin.node->text;
	report_value(r, name, value, at, "a string");
	return NULL;
}

struct label attribute_text(const struct attribute_reader *r, const char *name)
{
	struct label label = { .how = name };
	struct jdl_value value;
	if (take_value(r, name, &value, &label.from))
		label.text = attribute_value_text(r, name, value, label.from);
	return label;
}

struct amount attribute_integer(
    const struct attribute_reader *r, const char *name, int64_t min, int64_t max)
{
	struct jdl_value value;
	struct span at;
	if (!take_value(r, name, &value, &at))
		return (struct amount){ 0 };
	if (value.kind == JDL_STRING &&
	    parse_integer(string_trim(r->arena, value.text), &value.integer))
		value.kind = JDL_INTEGER;

	double number;
	bool is_number = value.kind != JDL_BOOLEAN && jdl_as_real(value, &number);
	if (is_number && !(number >= (double)min && number <= (double)max))
		diag_error(r->diags, at, "out-of-range",
		    "%s must be between %" PRId64 " and %" PRId64 ", not %.15g", name, min, max,
		    number);
	else if (is_number && number == (double)(int64_t)number)
		return amount_of((int64_t)number, at, NULL);
	else
		report_value(r, name, value, at, "a whole number");
	return (struct amount){ 0 };
}

struct amount attribute_flag(const struct attribute_reader *r, const char *name)
{
	struct jdl_value value;
	struct span at;
	if (!take_value(r, name, &value, &at))
		return (struct amount){ 0 };
	if (value.kind == JDL_BOOLEAN || (value.kind == JDL_INTEGER && (value.integer | 1) == 1))
		return amount_of(value.integer, at, name);
	if (value.kind == JDL_STRING && string_is_one_of(value.text, "true yes false no"))
		return amount_of(string_is_one_of(value.text, "true yes"), at, name);
	report_value(r, name, value, at, "true or false");
	return (struct amount){ 0 };
}

static void add_items(const struct attribute_reader *r, const char *name, struct jdl_value value,
    struct span at, int nesting, struct labels *labels)
{
	if (value.kind != JDL_LIST || nesting == MAX_LIST_NESTING) {
		const char *text = attribute_value_text(r, name, value, at);
		if (text && *text)
			VECTOR_PUSH(r->arena, labels, (struct label){ text, at, name });
		return;
	}
	const struct jdl_nodes *items = &value.origin.node->items;
	for (size_t i = 0; i < items->count && !r->evaluator->is_exhausted; i++) {
		const struct jdl_node *item = items->items[i];
		if (item->kind == JDL_STRING && item->items.count > 1) {
			diag_warning(r->diags, item->items.items[1]->at, "missing-comma",
			    "no comma stands before this string, so it is joined to the one "
			    "before");
			diag_hint(r->diags, "put a comma between the entries of %s", name);
		}
		add_items(
		    r, name, jdl_list_item(r->evaluator, value, i), item->at, nesting + 1, labels);
	}
}

struct labels attribute_list(const struct attribute_reader *r, const char *name)
{
	struct labels labels = { 0 };
	struct jdl_value value;
	struct span at;
	if (take_value(r, name, &value, &at))
		add_items(r, name, value, at, 0, &labels);
	return labels;
}

static bool check_path(const struct attribute_reader *r, struct label path)
{
	return strlen(path.text) <= JOB_MAX_PATH_BYTES ||
	    diag_error(r->diags, path.from, "too-large",
	        "a path or URI in %s is longer than %d bytes", path.how, JOB_MAX_PATH_BYTES);
}

struct label attribute_path(const struct attribute_reader *r, const char *name)
{
	struct label path = attribute_text(r, name);
	if (path.text && !check_path(r, path))
		path.text = NULL;
	return path;
}

struct labels attribute_paths(const struct attribute_reader *r, const char *name)
{
	struct labels paths = attribute_list(r, name);
	if (paths.count > JOB_MAX_SANDBOX_ENTRIES) {
		diag_error(r->diags, paths.items[JOB_MAX_SANDBOX_ENTRIES].from, "too-large",
		    "%s has more than %d entries", name, JOB_MAX_SANDBOX_ENTRIES);
		diag_hint(r->diags, "use a pattern, or pack the files into an archive");
		return (struct labels){ 0 };
	}
	FOR_EACH (path, &paths)
		if (!check_path(r, *path))
			return (struct labels){ 0 };
	return paths;
}

/* What people guess, or know from HTCondor. */
static const char *advice_for_guess(const char *name)
{
	static const struct {
		const char *guesses;
		const char *advice;
	} rows[] = {
		{ "Cores CPUs NCPUs RequestCpus Slots", "did you mean CpuNumber?" },
		{ "GPUs GPU RequestGpus", "did you mean GPUNumber?" },
		{ "Queue Partition", "did you mean QueueName?" },
		{ "Project Account", "did you mean BatchProject?" },
		{ "Args", "did you mean Arguments?" },
		{ "VO", "did you mean VirtualOrganisation?" },
		{ "Output StdOut", "did you mean StdOutput?" },
		{ "StdErr", "did you mean StdError?" },
		{ "Memory RAM RequestMemory",
		    "ask for MiB in CERequirements = \"other.GlueHostMainMemoryRAMSize >= ...\"" },
	};
	for (size_t i = 0; i < COUNT_OF(rows); i++)
		if (string_is_one_of(name, rows[i].guesses))
			return rows[i].advice;
	return NULL;
}

static void report_unknown(const struct attribute_reader *r, const struct jdl_attribute *attribute)
{
	struct spelling spelling = { .written = attribute->name };
	for (const struct known_attribute *row = known_attributes; row->name; row++)
		spelling_offer(&spelling, row->name);
	const char *name = string_excerpt(r->arena, attribute->name);

	if (string_equals(spelling.best, "Requirements") ||
	    string_equals(spelling.best, "CERequirements")) {
		diag_warning(r->diags, attribute->name_at, "unknown-attribute",
		    "%s is not a JDL attribute and requests nothing; CERequirements was probably "
		    "meant",
		    name);
		diag_hint(
		    r->diags, "did you mean CERequirements? Requirements is read only by brokers");
		return;
	}
	diag_warning(r->diags, attribute->name_at, "unknown-attribute",
	    "%s is not a JDL attribute and is not used", name);
	const char *advice = advice_for_guess(attribute->name);
	if (advice)
		diag_hint(r->diags, "%s", advice);
	else if (spelling.best)
		diag_hint(r->diags, "did you mean %s?", spelling.best);
	else if (glue_find(attribute->name))
		diag_hint(r->diags, "ask for it in CERequirements = \"other.%s >= ...\"", name);
}

static void report_replaced(const struct attribute_reader *r, const struct jdl_attribute *attribute)
{
	diag_warning(r->diags, attribute->name_at, "repeated-attribute",
	    "%s is given again further down, so this value is not used",
	    string_excerpt(r->arena, attribute->name));
}

static bool is_switched_off(const struct jdl_attribute *attribute)
{
	return attribute->value->kind == JDL_BOOLEAN && !attribute->value->integer;
}

void attributes_report_unused(const struct attribute_reader *r)
{
	struct text for_brokers = { .arena = r->arena };
	struct span first_for_brokers = NOWHERE;

	FOR_EACH (entry, r->scope->ad) {
		const struct jdl_attribute *attribute = *entry;
		if (attribute->is_referenced)
			continue;
		const struct known_attribute *known = known_attribute_find(attribute->name);
		if (known &&
		    (known->use == ATTRIBUTE_BROKER ||
		        string_equals(known->name, "Requirements"))) {
			if (!for_brokers.length)
				first_for_brokers = attribute->name_at;
			if (!attribute->is_replaced)
				text_add_item(&for_brokers, ", ", known->name);
		} else if (attribute->is_replaced) {
			report_replaced(r, attribute);
		} else if (r->diags->dropped_count) {
			diag_warning(r->diags, attribute->name_at, "unknown-attribute", "not used");
		} else if (!known) {
			report_unknown(r, attribute);
		} else if (known->use != ATTRIBUTE_NOT_BUILT) {
			diag_warning(r->diags, attribute->name_at, "unused-attribute",
			    "%s has no effect in this job", known->name);
			diag_hint(r->diags, "%s: %s", known->name, known->help);
		} else if (!is_switched_off(attribute)) {
			diag_warning(r->diags, attribute->name_at, "not-supported",
			    "%s is not used: %s", known->name, known->help);
		}
	}
	if (for_brokers.length)
		diag_note(r->diags, first_for_brokers, "broker-attributes", "only brokers use %s",
		    text_string(&for_brokers));
}
