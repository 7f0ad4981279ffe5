#include "gateway/variables.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/units.h"
#include "gateway/statements.h"
#include "translators/read/requirements.h"
#include "translators/words.h"

#define LEAST_SUFFIX "_Min"
#define MAX_SUFFIX "_Max"

static const char *without_suffix(struct arena *a, const char *name)
{
	return string_ends_with(name, LEAST_SUFFIX)
	    ? arena_strndup(a, name, strlen(name) - strlen(LEAST_SUFFIX))
	    : name;
}

bool variable_is_limit(struct arena *a, const char *name)
{
	return glue_find(without_suffix(a, name)) != NULL;
}

static const char *string_literal(struct arena *a, const char *text)
{
	return arena_printf(
	    a, "\"%s\"", string_replace(a, string_replace(a, text, "\\", "\\\\"), "\"", "\\\""));
}

/* NULL for a line that is no requirement, but one of the ad's other attributes. */
static const char *as_term(struct arena *a, const struct assignment *variable)
{
	const char *name = without_suffix(a, variable->name);
	const char *value = word_text(a, &variable->value);
	size_t length = strlen(value);
	if (length >= 2 && *value == '"' && value[length - 1] == '"')
		value = string_literal(a, arena_strndup(a, value + 1, length - 2));
	else if (!string_is_made_of(value + (*value == '-'), DIGITS))
		value = length && glue_find(name) ? string_literal(a, value) : NULL;

	/* An upper bound requests nothing, and may come from another branch of an ||. */
	if (!value || string_ends_with(name, MAX_SUFFIX) || string_equals(name, HTCONDOR_CE_MARK))
		return NULL;
	if (variable->index)
		return arena_printf(a, "Member(%s, other.%s)", value, name);
	return arena_printf(a, "other.%s %s %s", name, name == variable->name ? "==" : ">=", value);
}

static bool is_vo(const struct assignment *variable)
{
	return strcasecmp(variable->name, "VirtualOrganisation") == 0;
}

/* Two values for one name can only have come from an ||. Of limits, the largest counts. */
static bool is_alternative(struct arena *a, const struct assignment *variable)
{
	return !variable->index && !string_ends_with(variable->name, LEAST_SUFFIX) &&
	    !variable_is_limit(a, variable->name);
}

static struct text conjunction_of(struct arena *a, const struct assignments *variables)
{
	struct {
		VECTOR_OF(struct text *);
	} clauses = { 0 };
	struct name_set clause_by_name = { .arena = a };
	FOR_EACH (variable, variables) {
		const char *term = as_term(a, variable);
		if (!term || is_vo(variable))
			continue;
		const char *name = is_alternative(a, variable) ? variable->name : term;
		struct text *clause = name_set_get(&clause_by_name, name);
		if (!clause) {
			clause = arena_copy(a, &(struct text){ .arena = a }, sizeof *clause);
			name_set_put(&clause_by_name, name, clause);
			VECTOR_PUSH(a, &clauses, clause);
		}
		text_add_item(clause, " || ", term);
	}
	struct text terms = { .arena = a };
	FOR_EACH (clause, &clauses) {
		const char *text = text_string(*clause);
		text_add_item(
		    &terms, " && ", strstr(text, " || ") ? arena_printf(a, "(%s)", text) : text);
	}
	return terms;
}

void variables_add_to_ad(struct arena *a, const struct assignments *variables, struct jdl_ad *ad)
{
	FOR_EACH (variable, variables) {
		const char *value = word_text(a, &variable->value);
		/* BLAH writes the ad's own attributes first, and only CERequirements in quotes. */
		bool is_attribute = !strchr(value, '"') && !jdl_ad_find(ad, variable->name);
		const char *name = is_attribute ? variable->name : CLAIMED_VO;
		if (is_attribute ? is_statement_attribute(name) : is_vo(variable))
			jdl_ad_add(ad, variable->at, name,
			    jdl_string_new(a, string_replace(a, value, "\"", ""), variable->at));
	}
	struct text terms = conjunction_of(a, variables);
	struct span at = span_of_source(source_from_text(a, "-C", text_string(&terms)));
	if (terms.length)
		jdl_ad_add(ad, at, "CERequirements", jdl_string_new(a, at.src->text, at));
}

struct flattener {
	const struct attribute_reader *reader;
	const struct jdl_scope *scope;
	struct assignments variables;
	struct name_set member_counts;
};

static void add_variable(
    struct flattener *f, const char *name, const char *index, const char *value)
{
	struct arena *a = f->reader->arena;
	if (is_variable_name(name))
		VECTOR_PUSH(a, &f->variables,
		    (struct assignment){
		        .name = name, .index = index, .value = word_literal(a, value) });
}

/* Adds the variable if one node is a name and the other has a value; a NULL suffix is for Member.
 */
static bool add_pair(struct flattener *f, const struct jdl_node *name, const char *suffix,
    const struct jdl_node *operand)
{
	const struct attribute_reader *r = f->reader;
	struct arena *a = r->arena;
	struct jdl_value value =
	    jdl_evaluate(r->evaluator, (struct jdl_bound){ operand, f->scope });
	if ((name->kind != JDL_NAME && name->kind != JDL_SELECT) ||
	    (value.kind != JDL_INTEGER && value.kind != JDL_STRING))
		return false;
	const char *text = value.kind == JDL_STRING ? arena_printf(a, "\"%s\"", value.text)
	                                            : format_integer(a, value.integer);
	if (suffix) {
		add_variable(f, arena_printf(a, "%s%s", name->text, suffix), NULL, text);
		return true;
	}
	if (!name_set_get(&f->member_counts, name->text))
		name_set_put(&f->member_counts, name->text, ARENA_NEW(a, int64_t));
	int64_t *count = name_set_get(&f->member_counts, name->text);
	add_variable(f, name->text, format_integer(a, (*count)++), text);
	return true;
}

static void add_comparison(struct flattener *f, const struct jdl_node *node, const char *suffix,
    const char *mirrored_suffix)
{
	if (!add_pair(f, node->left, suffix, node->right))
		add_pair(f, node->right, mirrored_suffix, node->left);
}

static void flatten(struct flattener *f, const struct jdl_node *node)
{
	enum jdl_operation operation = node->kind == JDL_BINARY ? node->operation : JDL_AND;
	if (node->kind == JDL_CALL && strcasecmp(node->text, "member") == 0 &&
	    node->items.count == 2) {
		add_pair(f, node->items.items[1], NULL, node->items.items[0]);
	} else if (operation == JDL_GREATER || operation == JDL_GREATER_OR_EQUAL) {
		add_comparison(f, node, LEAST_SUFFIX, MAX_SUFFIX);
	} else if (operation == JDL_LESS || operation == JDL_LESS_OR_EQUAL) {
		add_comparison(f, node, MAX_SUFFIX, LEAST_SUFFIX);
	} else if (operation == JDL_EQUAL || operation == JDL_IS) {
		add_comparison(f, node, "", "");
	} else if (node->kind != JDL_UNARY) { /* what is negated is no wish */
		struct jdl_nodes children = jdl_children(f->reader->arena, node);
		FOR_EACH (child, &children)
			flatten(f, *child);
	}
}

/* Mistakes in CERequirements are reported where the job is read. */
static void flatten_attribute(struct flattener *f, const char *name)
{
	const struct attribute_reader *r = f->reader;
	struct jdl_bound expression = request_expression(r, name);
	f->scope = expression.scope;
	if (expression.node)
		expression = requirements_unquote(
		    r->evaluator, expression, &(struct diags){ .arena = r->arena });
	if (expression.node)
		flatten(f, expression.node);
}

static bool is_passed(const struct site *site, const char *name)
{
	FOR_EACH (listed, &site->gateway_hook_attributes.words)
		if (strcasecmp(*listed, name) == 0 || string_equals(*listed, "all"))
			return true;
	return strcasecmp(name, "VirtualOrganisation") == 0;
}

struct assignments variables_of_ad(const struct attribute_reader *r)
{
	struct flattener f = { .reader = r, .member_counts.arena = r->arena };
	FOR_EACH (entry, r->scope->ad) {
		const struct jdl_node *value = (*entry)->value;
		if (!is_passed(r->site, (*entry)->name))
			continue;
		if (value->kind == JDL_STRING)
			add_variable(&f, (*entry)->name, NULL, value->text);
		else if (value->kind == JDL_INTEGER)
			add_variable(
			    &f, (*entry)->name, NULL, format_integer(r->arena, value->integer));
	}
	FOR_EACH (name, &r->site->gateway_hook_expressions.words)
		flatten_attribute(&f, *name);
	flatten_attribute(&f, "CERequirements");
	return f.variables;
}

bool variables_give_walltime(const struct attribute_reader *r)
{
	struct flattener f = { .reader = r, .member_counts.arena = r->arena };
	const struct jdl_attribute *own = jdl_ad_find(r->scope->ad, "Walltime");
	if (own && own->value->kind == JDL_INTEGER && own->value->integer > 0)
		return true;
	flatten_attribute(&f, "CERequirements");
	FOR_EACH (variable, &f.variables)
		if (strcasecmp(variable->name, "Walltime") == 0 &&
		    !string_equals(word_text(r->arena, &variable->value), "0"))
			return true;
	return false;
}
