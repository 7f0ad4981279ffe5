#include "translators/policy/rule_check.h"

#include <string.h>
#include <strings.h>

#include "base/spelling.h"
#include "base/units.h"
#include "jdl/eval.h"
#include "jdl/functions.h"
#include "translators/fields.h"

struct checker {
	struct arena *arena;
	struct diags *diags;
	struct jdl_scope fields;
	struct jdl_evaluator evaluator;
};

static struct jdl_value sample_value(struct checker *c, const struct jdl_node *node)
{
	return jdl_evaluate(&c->evaluator, (struct jdl_bound){ node, &c->fields });
}

static void check_field(const struct checker *c, const struct jdl_node *name)
{
	if (jdl_ad_find(c->fields.ad, name->text) || strcasecmp(name->text, "other") == 0)
		return;
	struct spelling spelling = { .written = name->text };
	FOR_EACH (field, c->fields.ad)
		spelling_offer(&spelling, (*field)->name);
	diag_error(c->diags, name->at, "bad-rule", "a job has no field %s",
	    string_excerpt(c->arena, name->text));
	if (spelling.best)
		diag_hint(c->diags, "did you mean %s?", spelling.best);
	else
		diag_hint(c->diags, "cebatch describe prints the fields; text needs double quotes");
}

static void check_backend_name(
    const struct checker *c, const struct jdl_node *field, const struct jdl_node *value)
{
	if (field->kind != JDL_NAME || strcasecmp(field->text, "backend") != 0 ||
	    value->kind != JDL_STRING)
		return;
	struct strings names = strings_split(c->arena, BACKEND_NAMES, " ");
	FOR_EACH (name, &names)
		if (strcasecmp(*name, value->text) == 0)
			return;
	diag_error(c->diags, value->at, "bad-rule", "there is no back end %s",
	    string_excerpt(c->arena, value->text));
	diag_hint(c->diags, "it is one of %s", strings_join(c->arena, &names, ", "));
}

/* Other errors, such as a division by zero, depend on the job's values and not on their types. */
static void check_types(struct checker *c, const struct jdl_node *node)
{
	struct jdl_nodes children = jdl_children(c->arena, node);
	bool has_list = false;
	FOR_EACH (child, &children) {
		enum jdl_kind kind = sample_value(c, *child).kind;
		if (kind == JDL_ERROR)
			return;
		has_list |= kind == JDL_LIST;
	}
	struct jdl_value value = sample_value(c, node);
	if (value.kind != JDL_ERROR || c->evaluator.is_exhausted)
		return;
	diag_error(c->diags, node->at, "bad-rule", "%s cannot be worked out: %s",
	    span_excerpt(c->arena, node->at), value.text);
	if (has_list)
		diag_hint(c->diags, "a list is searched with member(\"TEXT\", LIST)");
	else if (node->kind == JDL_BINARY)
		diag_hint(c->diags, "numbers take no quotes, and flags are true or false");
}

static void check_node(struct checker *c, const struct jdl_node *node)
{
	size_t errors_before = c->diags->error_count;
	const char *mistake = node->kind == JDL_CALL ? jdl_call_mistake(c->arena, node) : NULL;
	if (mistake)
		diag_error(c->diags, node->at, "bad-rule", "%s", mistake);
	if (node->kind == JDL_NAME)
		check_field(c, node);
	struct jdl_nodes children = jdl_children(c->arena, node);
	FOR_EACH (child, &children)
		check_node(c, *child);
	if (c->diags->error_count > errors_before)
		return;

	bool is_comparison = node->kind == JDL_BINARY && node->operation >= JDL_EQUAL &&
	    node->operation <= JDL_GREATER_OR_EQUAL;
	bool is_search = node->kind == JDL_CALL &&
	    (strcasestr(node->text, "member") || strcasestr(node->text, "regexp"));
	bool is_bit_logic = node->kind == JDL_BINARY &&
	    (node->operation == JDL_BIT_AND || node->operation == JDL_BIT_OR);
	if (is_comparison) {
		check_backend_name(c, node->left, node->right);
		check_backend_name(c, node->right, node->left);
	}
	if (is_comparison || is_search || is_bit_logic)
		check_types(c, node);
}

static void check_condition(struct checker *c, const struct setting *when)
{
	size_t errors_before = c->diags->error_count;
	check_node(c, when->expression);
	enum jdl_kind kind = sample_value(c, when->expression).kind;
	if (c->diags->error_count == errors_before && (kind == JDL_STRING || kind == JDL_LIST))
		diag_error(c->diags, when->at, "bad-rule", "the condition is %s, not true or false",
		    jdl_kind_name(kind));
}

static void check_bounds(const struct rule *rule, struct diags *d)
{
	for (size_t i = 0; i < MEASURE_COUNT; i++) {
		const struct setting *maximum = &rule->maxima[i];
		if (maximum->text &&
		    larger_of(rule->minima[i].number, rule->defaults[i].number) > maximum->number)
			diag_error(d, maximum->at, "bad-rule",
			    "this maximum is below the default or minimum of rule %s", rule->name);
	}
}

void policy_check_rules(struct arena *a, const struct site *site, struct diags *d)
{
	struct checker c = { .arena = a, .diags = d };
	FOR_EACH (entry, &site->rules) {
		const struct rule *rule = *entry;
		if (rule->when.expression) {
			c.fields.ad = c.fields.ad ? c.fields.ad : fields_sample(a, site);
			c.evaluator = (struct jdl_evaluator){ .arena = a, .other = site->glue };
			check_condition(&c, &rule->when);
		}
		if (rule->profile.text && !site_find_profile(site, rule->profile.text))
			diag_error(d, rule->profile.at, "unknown-profile",
			    "there is no [profile %s]", rule->profile.text);
		check_bounds(rule, d);
	}
}

struct site *policy_load_site(
    struct arena *a, const struct source *file, const struct strings *overrides, struct diags *d)
{
	size_t errors_before = d->error_count;
	struct site_files files = { 0 };
	if (file)
		VECTOR_PUSH(a, &files, file);
	struct site *site = site_read(a, &files, overrides, d);
	policy_check_rules(a, site, d);
	return d->error_count == errors_before ? site : NULL;
}
