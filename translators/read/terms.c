#include "translators/read/terms.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/units.h"
#include "translators/sizes.h"

/* attribute OPERATION limit, with the attribute alone on the left. */
struct comparison {
	const struct glue_attribute *attribute;
	enum jdl_operation operation;
	double limit;
};

enum reading { READ_NOT_A_LIMIT, READ_LIMIT, READ_MISTAKE };

static const struct glue_attribute *resource_named(struct jdl_evaluator *e, struct jdl_bound name)
{
	return glue_find(jdl_site_name(e, name));
}

const struct jdl_node *term_find_resource(struct jdl_evaluator *e, struct jdl_bound expression)
{
	const struct jdl_node *node = expression.node;
	if (!jdl_spend(e, 1))
		return NULL;
	if (node->kind == JDL_NAME || node->kind == JDL_SELECT)
		return resource_named(e, expression) ? node : NULL;

	struct jdl_nodes children = jdl_children(e->arena, node);
	FOR_EACH (child, &children) {
		const struct jdl_node *found =
		    term_find_resource(e, (struct jdl_bound){ *child, expression.scope });
		if (found)
			return found;
	}
	return NULL;
}

static enum jdl_operation mirrored(enum jdl_operation operation)
{
	switch (operation) {
	case JDL_LESS:
		return JDL_GREATER;
	case JDL_LESS_OR_EQUAL:
		return JDL_GREATER_OR_EQUAL;
	case JDL_GREATER:
		return JDL_LESS;
	case JDL_GREATER_OR_EQUAL:
		return JDL_LESS_OR_EQUAL;
	default:
		return operation;
	}
}

static enum jdl_operation opposite(enum jdl_operation operation)
{
	switch (operation) {
	case JDL_LESS:
		return JDL_GREATER_OR_EQUAL;
	case JDL_LESS_OR_EQUAL:
		return JDL_GREATER;
	case JDL_GREATER:
		return JDL_LESS_OR_EQUAL;
	case JDL_GREATER_OR_EQUAL:
		return JDL_LESS;
	default:
		return operation == JDL_EQUAL || operation == JDL_IS ? JDL_NOT_EQUAL : JDL_EQUAL;
	}
}

/* A name that the job forgot to define, as opposed to one that the site does not publish. */
static bool is_missing_from_job(const struct jdl_evaluator *e, struct jdl_value value)
{
	const char *name = value.origin.node ? jdl_dotted_name(e->arena, value.origin.node) : NULL;
	return name && strncasecmp(name, "other.", 6) != 0 &&
	    strncasecmp(name, "target.", 7) != 0 && strncasecmp(name, "glue", 4) != 0;
}

static bool parse_quoted_number(
    const char *text, const struct glue_attribute *attribute, double *number)
{
	int64_t duration_s;
	if (string_is_made_of(text, DIGITS ". ")) {
		char *end;
		*number = strtod(text, &end);
		return end != text && !end[strspn(end, " ")];
	}
	/* Workflow systems send Walltime as HH:MM:SS. */
	if (attribute->resource > RESOURCE_CPU_S || strchr(text, ':') == strrchr(text, ':') ||
	    !parse_duration_s(text, &duration_s))
		return false;
	*number = (double)duration_s / (double)attribute->scale;
	return true;
}

static enum reading read_number(const struct term_reader *r, struct jdl_bound expression,
    const struct glue_attribute *attribute, double *number)
{
	struct arena *a = r->evaluator->arena;
	struct jdl_value value = jdl_evaluate(r->evaluator, expression);
	struct span at = expression.node->at;
	if (value.kind != JDL_BOOLEAN && jdl_as_real(value, number))
		return READ_LIMIT;
	if (value.kind == JDL_STRING && parse_quoted_number(value.text, attribute, number))
		return READ_LIMIT;
	if (value.kind == JDL_UNDEFINED && !is_missing_from_job(r->evaluator, value))
		return READ_NOT_A_LIMIT;

	if (value.kind == JDL_UNDEFINED) {
		const char *name = string_excerpt(a, jdl_dotted_name(a, value.origin.node));
		diag_error(r->diags, value.origin.node->at, "undefined-name",
		    "the job has no attribute %s", name);
		diag_hint(r->diags, "add %s = ...; to the job, or write a number", name);
		return READ_MISTAKE;
	}
	if (value.kind == JDL_ERROR)
		diag_error(r->diags, at, "bad-expression", "%s cannot be worked out: %s",
		    span_excerpt(a, at), value.text);
	else
		diag_error(r->diags, at, "wrong-type", "%s must be compared with a number, not %s",
		    attribute->name, jdl_kind_name(value.kind));
	return READ_MISTAKE;
}

/* Undoes the arithmetic around the attribute: from X / 4 >= 2000 to X >= 8000. */
static enum reading isolate(
    const struct term_reader *r, struct jdl_bound side, struct comparison *c)
{
	while (!resource_named(r->evaluator, side)) {
		const struct jdl_node *node = side.node;
		if (node->kind != JDL_BINARY || node->operation < JDL_ADD ||
		    node->operation > JDL_DIVIDE)
			return READ_NOT_A_LIMIT;
		struct jdl_bound left = { node->left, side.scope };
		struct jdl_bound right = { node->right, side.scope };
		bool is_on_left = term_find_resource(r->evaluator, left) != NULL;
		double operand;
		enum reading reading =
		    read_number(r, is_on_left ? right : left, c->attribute, &operand);
		if (reading != READ_LIMIT)
			return reading;

		if (node->operation == JDL_ADD)
			c->limit -= operand;
		else if (node->operation == JDL_SUBTRACT && is_on_left)
			c->limit += operand;
		else if (node->operation == JDL_MULTIPLY && operand > 0)
			c->limit /= operand;
		else if (node->operation == JDL_DIVIDE && is_on_left && operand > 0)
			c->limit *= operand;
		else
			return READ_NOT_A_LIMIT;
		side = is_on_left ? left : right;
	}
	return READ_LIMIT;
}

static enum reading read_comparison(
    const struct term_reader *r, struct jdl_bound expression, struct comparison *c)
{
	const struct jdl_node *node = expression.node;
	if (node->kind != JDL_BINARY || node->operation < JDL_EQUAL ||
	    node->operation > JDL_GREATER_OR_EQUAL)
		return READ_NOT_A_LIMIT;
	struct jdl_bound left = { node->left, expression.scope };
	struct jdl_bound right = { node->right, expression.scope };
	const struct jdl_node *on_left = term_find_resource(r->evaluator, left);
	const struct jdl_node *on_right = term_find_resource(r->evaluator, right);
	if (!on_left == !on_right)
		return READ_NOT_A_LIMIT;

	c->attribute = resource_named(
	    r->evaluator, (struct jdl_bound){ on_left ? on_left : on_right, expression.scope });
	if (!c->attribute)
		return READ_NOT_A_LIMIT;
	c->operation = on_left ? node->operation : mirrored(node->operation);
	enum reading reading = read_number(r, on_left ? right : left, c->attribute, &c->limit);
	return reading == READ_LIMIT ? isolate(r, on_left ? left : right, c) : reading;
}

static enum scope scope_of(const struct glue_attribute *attribute, const struct site *site)
{
	const struct setting *choice =
	    attribute->resource == RESOURCE_CPU_S ? &site->site_cpu_time : &site->site_memory;
	return attribute->has_site_scope && setting_is(choice, "core") ? PER_CORE
	                                                               : attribute->scope;
}

static const char *tell_request(
    struct arena *a, const struct term *term, const struct comparison *c)
{
	static const char *const scope_names[] = { " for the whole job", " on each host",
		" for each core" };
	struct text how = { .arena = a };
	if (c->attribute->scale == MINUTE_S) {
		bool is_whole = c->limit == (double)(int64_t)c->limit;
		text_add(&how,
		    is_whole ? format_integer(a, (int64_t)c->limit)
		             : arena_printf(a, "%.10g", c->limit));
		text_add(&how, " min x 60 = ");
	}
	text_add(&how, format_integer(a, term->amount.value));
	text_add_item(&how, " ", resource_unit(term->resource));
	text_add(&how, term->resource == RESOURCE_WALL_S ? "" : scope_names[term->scope]);
	return text_string(&how);
}

/* Where [glue] publishes the attribute, it is the most that the site offers; 0 is no limit. */
static void compare_with_site(
    const struct term_reader *r, const struct comparison *c, struct term *term)
{
	const struct jdl_attribute *published = jdl_ad_find(r->site->glue, c->attribute->name);
	double offered;
	if (!published ||
	    !jdl_as_real(jdl_evaluate(r->evaluator, (struct jdl_bound){ published->value, NULL }),
	        &offered) ||
	    offered == 0 || offered >= c->limit)
		return;
	term->truth = TRUTH_FALSE;
	term->complaint =
	    arena_printf(r->evaluator->arena, "the job asks for %.10g; the site offers %.10g (%s)",
	        c->limit, offered, span_place(r->evaluator->arena, published->at));
}

static bool read_request(const struct term_reader *r, const struct comparison *c, struct term *term)
{
	static const int64_t maxima[] = { JOB_MAX_WALL_S, JOB_MAX_CPU_S, JOB_MAX_MIB, JOB_MAX_MIB };
	/* So that 0.1 minutes is 6 s, although no double is exactly 0.1. */
	static const double binary_noise = 1e-6;
	struct arena *a = r->evaluator->arena;
	if (!(term->exact > 0 && term->exact <= (double)maxima[term->resource]))
		return diag_error(r->diags, term->at, "out-of-range",
		    "%s must be between 1 and %" PRId64 " %s, not %.10g",
		    resource_name(term->resource), maxima[term->resource],
		    resource_unit(term->resource), term->exact);

	term->kind = TERM_REQUEST;
	term->amount = amount_of((int64_t)(term->exact - binary_noise) + 1, term->at, NULL);
	term->amount.how = tell_request(a, term, c);
	compare_with_site(r, c, term);
	return true;
}

static bool read_limit(const struct term_reader *r, const struct comparison *c, struct term *term)
{
	term->resource = c->attribute->resource;
	term->scope = scope_of(c->attribute, r->site);
	term->exact = c->limit * (double)c->attribute->scale;
	term->is_strict = c->operation == JDL_LESS || c->operation == JDL_GREATER;
	bool is_equality = c->operation == JDL_EQUAL || c->operation == JDL_IS;

	if (c->operation == JDL_LESS || c->operation == JDL_LESS_OR_EQUAL)
		term->kind = TERM_UPPER_BOUND;
	else if (c->limit == 0 && is_equality)
		term->kind = TERM_NO_LIMIT;
	else if (c->limit == 0 || c->operation == JDL_NOT_EQUAL || c->operation == JDL_IS_NOT)
		term->kind = TERM_IDLE;
	else
		return read_request(r, c, term);
	return true;
}

static void note_tag(const struct term_reader *r, struct jdl_bound call, struct term *term)
{
	const struct jdl_node *node = call.node;
	if (node->kind != JDL_CALL || strcasecmp(node->text, "member") != 0 ||
	    node->items.count != 2)
		return;
	struct jdl_bound list = { node->items.items[1], call.scope };
	struct jdl_value tag =
	    jdl_evaluate(r->evaluator, (struct jdl_bound){ node->items.items[0], call.scope });
	if (tag.kind == JDL_STRING && glue_is_tag_list(jdl_site_name(r->evaluator, list)))
		strings_add(r->evaluator->arena, &term->tags, tag.text);
}

static const char *tell_unknown(
    struct jdl_evaluator *e, const struct jdl_node *term, struct jdl_value value)
{
	if (term->kind == JDL_BINARY &&
	    (term->operation == JDL_BIT_AND || term->operation == JDL_BIT_OR))
		return "conditions are joined with && and ||";
	if (value.origin.node && *span_excerpt(e->arena, value.origin.node->at) == '\'')
		return "single quotes make a name; text needs double quotes, as \\\" inside a "
		       "string";
	const char *name = value.origin.node ? jdl_site_name(e, value.origin) : NULL;
	if (!name)
		return NULL;
	if (glue_find(name))
		return "only a comparison of this attribute with a number becomes a request";
	const char *meant = glue_near_miss(name);
	if (meant)
		return arena_printf(e->arena, "did you mean %s?", meant);
	return arena_printf(e->arena, "the site file's [glue] section does not give %s",
	    string_excerpt(e->arena, name));
}

static bool read_condition(
    const struct term_reader *r, struct jdl_bound expression, bool is_negated, struct term *term)
{
	struct arena *a = r->evaluator->arena;
	struct jdl_value value = jdl_evaluate(r->evaluator, expression);
	term->kind = TERM_CONDITION;
	if (!is_negated)
		note_tag(r, expression, term);

	if (value.kind == JDL_UNDEFINED) {
		term->truth = TRUTH_UNKNOWN;
		term->complaint = tell_unknown(r->evaluator, expression.node, value);
	} else if (jdl_is_true(value) || jdl_is_false(value)) {
		term->truth = jdl_is_true(value) != is_negated ? TRUTH_TRUE : TRUTH_FALSE;
	} else if (value.kind == JDL_ERROR) {
		return diag_error(r->diags, term->at, "bad-expression",
		    "%s cannot be worked out: %s", span_excerpt(a, term->at), value.text);
	} else {
		return diag_error(r->diags, term->at, "wrong-type", "%s is %s, not a condition",
		    span_excerpt(a, term->at), jdl_kind_name(value.kind));
	}
	return true;
}

struct term *term_read(const struct term_reader *r, struct jdl_bound expression, bool is_negated)
{
	struct term *term = ARENA_NEW(r->evaluator->arena, struct term);
	term->at = expression.node->at;
	term->truth = TRUTH_TRUE;
	jdl_spend(r->evaluator, sizeof *term / JDL_STEP_BYTES);

	struct comparison comparison = { 0 };
	enum reading reading = read_comparison(r, expression, &comparison);
	if (reading == READ_MISTAKE)
		return NULL;
	if (reading == READ_NOT_A_LIMIT)
		return read_condition(r, expression, is_negated, term) ? term : NULL;
	if (is_negated)
		comparison.operation = opposite(comparison.operation);
	return read_limit(r, &comparison, term) ? term : NULL;
}
