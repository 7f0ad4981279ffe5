#include "jdl/eval.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "jdl/functions.h"
#include "jdl/operators.h"

enum { MAX_EVALUATION_DEPTH = 2 * JDL_MAX_DEPTH };

static bool is_named(const struct jdl_node *node, const char *name)
{
	return node->kind == JDL_NAME && strcasecmp(node->text, name) == 0;
}

static struct jdl_value undefined_at(struct jdl_bound reference)
{
	return (struct jdl_value){ .kind = JDL_UNDEFINED, .origin = reference };
}

bool jdl_spend(struct jdl_evaluator *e, size_t steps)
{
	size_t used_bytes = arena_used_bytes(e->arena);
	if (!e->steps)
		e->arena_bytes_before = used_bytes;
	e->steps += (int64_t)steps;
	e->is_exhausted |=
	    e->steps > JDL_MAX_STEPS || used_bytes - e->arena_bytes_before > JDL_MAX_WORK_BYTES;
	return !e->is_exhausted;
}

/* The record that self, parent or root names. */
static const struct jdl_scope *named_scope(struct jdl_bound name)
{
	const struct jdl_scope *scope = name.scope;
	if (!scope || is_named(name.node, "self") || is_named(name.node, "my"))
		return scope;
	if (is_named(name.node, "parent"))
		return scope->parent;
	if (!is_named(name.node, "root"))
		return NULL;
	while (scope->parent)
		scope = scope->parent;
	return scope;
}

static bool find_in(struct jdl_evaluator *e, const struct jdl_scope *scope, const char *name,
    struct jdl_bound *target)
{
	if (!jdl_spend(e, 1 + strlen(name) / JDL_STEP_BYTES))
		return false;
	struct jdl_attribute *attribute = scope ? jdl_ad_find(scope->ad, name) : NULL;
	if (!attribute)
		return false;
	attribute->is_referenced = true;
	*target = (struct jdl_bound){ attribute->value, scope };
	return true;
}

bool jdl_follow(struct jdl_evaluator *e, struct jdl_bound reference, struct jdl_bound *target)
{
	const struct jdl_node *node = reference.node;
	if (e->is_exhausted)
		return false;
	if (node->kind == JDL_SELECT)
		return find_in(e, named_scope((struct jdl_bound){ node->left, reference.scope }),
		    node->text, target);
	if (node->kind != JDL_NAME)
		return false;
	for (const struct jdl_scope *scope = reference.scope; scope && !e->is_exhausted;
	     scope = scope->parent)
		if (find_in(e, scope, node->text, target))
			return true;
	return false;
}

const char *jdl_site_name(struct jdl_evaluator *e, struct jdl_bound reference)
{
	struct jdl_bound first = reference;
	struct jdl_bound target;
	while (first.node->kind == JDL_SELECT && jdl_spend(e, 1))
		first.node = first.node->left;
	if (first.node->kind != JDL_NAME || named_scope(first) || jdl_follow(e, first, &target))
		return NULL;

	bool is_prefixed = is_named(first.node, "other") || is_named(first.node, "target");
	if (is_prefixed && reference.node->left == first.node)
		return reference.node->text;
	const char *dotted = jdl_dotted_name(e->arena, reference.node);
	if (!jdl_spend(e, strlen(dotted) / JDL_STEP_BYTES))
		return NULL;
	return string_replace(
	    e->arena, dotted + (is_prefixed ? strlen(first.node->text) : 0), ".", "");
}

const struct jdl_scope *jdl_scope_new(
    struct arena *a, const struct jdl_ad *ad, const struct jdl_scope *parent)
{
	return arena_copy(a, &(struct jdl_scope){ ad, parent }, sizeof(struct jdl_scope));
}

static struct jdl_value select_from(
    struct jdl_evaluator *e, struct jdl_value record, const char *name, struct jdl_bound reference)
{
	struct jdl_bound target;
	if (record.kind == JDL_UNDEFINED || record.kind == JDL_ERROR)
		return record;
	if (record.kind != JDL_RECORD)
		return value_error("only a record has attributes");
	if (!find_in(e, jdl_scope_new(e->arena, record.origin.node->record, record.origin.scope),
	        name, &target))
		return undefined_at(reference);
	return jdl_evaluate(e, target);
}

static struct jdl_value evaluate_reference(struct jdl_evaluator *e, struct jdl_bound reference)
{
	struct jdl_bound target;
	if (jdl_follow(e, reference, &target))
		return jdl_evaluate(e, target);

	const char *site_name = jdl_site_name(e, reference);
	if (site_name && e->other &&
	    find_in(e, jdl_scope_new(e->arena, e->other, NULL), site_name, &target))
		return jdl_evaluate(e, target);
	if (site_name || reference.node->kind == JDL_NAME)
		return undefined_at(reference);

	struct jdl_bound owner = { reference.node->left, reference.scope };
	if (named_scope(owner))
		return undefined_at(reference);
	return select_from(e, jdl_evaluate(e, owner), reference.node->text, reference);
}

struct jdl_value jdl_list_item(struct jdl_evaluator *e, struct jdl_value list, size_t index)
{
	return jdl_evaluate(
	    e, (struct jdl_bound){ list.origin.node->items.items[index], list.origin.scope });
}

static struct jdl_value subscript(struct jdl_evaluator *e, struct jdl_value whole,
    struct jdl_value index, struct jdl_bound reference)
{
	if (whole.kind == JDL_ERROR || index.kind == JDL_ERROR)
		return whole.kind == JDL_ERROR ? whole : index;
	if (whole.kind == JDL_UNDEFINED || index.kind == JDL_UNDEFINED)
		return whole.kind == JDL_UNDEFINED ? whole : index;
	if (whole.kind == JDL_RECORD && index.kind == JDL_STRING)
		return select_from(e, whole, index.text, reference);
	if (whole.kind != JDL_LIST || index.kind != JDL_INTEGER)
		return value_error("[] needs a list and a position");
	if (index.integer < 0 || (uint64_t)index.integer >= whole.origin.node->items.count)
		return value_error("the list has no such position; positions count from 0");
	return jdl_list_item(e, whole, (size_t)index.integer);
}

static struct jdl_value as_truth(struct jdl_value value)
{
	if (value.kind == JDL_UNDEFINED || value.kind == JDL_ERROR)
		return value;
	if (jdl_is_true(value) || jdl_is_false(value))
		return value_boolean(jdl_is_true(value));
	return value_error("a condition must be true or false");
}

static struct jdl_value evaluate_logic(struct jdl_evaluator *e, struct jdl_bound logic)
{
	bool (*decides)(struct jdl_value) =
	    logic.node->operation == JDL_OR ? jdl_is_true : jdl_is_false;
	struct jdl_value left =
	    as_truth(jdl_evaluate(e, (struct jdl_bound){ logic.node->left, logic.scope }));
	if (left.kind == JDL_ERROR || decides(left))
		return left;
	struct jdl_value right =
	    as_truth(jdl_evaluate(e, (struct jdl_bound){ logic.node->right, logic.scope }));
	if (right.kind == JDL_ERROR || decides(right))
		return right;
	return left.kind == JDL_UNDEFINED ? left : right;
}

struct jdl_value apply_choice(struct jdl_evaluator *e, const struct jdl_scope *scope,
    const struct jdl_node *condition, const struct jdl_node *if_true,
    const struct jdl_node *if_false)
{
	struct jdl_value value = jdl_evaluate(e, (struct jdl_bound){ condition, scope });
	if (!if_true)
		return value.kind == JDL_UNDEFINED
		    ? jdl_evaluate(e, (struct jdl_bound){ if_false, scope })
		    : value;
	value = as_truth(value);
	if (value.kind != JDL_BOOLEAN)
		return value;
	return jdl_evaluate(e, (struct jdl_bound){ value.integer ? if_true : if_false, scope });
}

static struct jdl_value evaluate_operands(struct jdl_evaluator *e, struct jdl_bound expression)
{
	const struct jdl_node *node = expression.node;
	struct jdl_value left = jdl_evaluate(e, (struct jdl_bound){ node->left, expression.scope });
	if (node->kind == JDL_UNARY)
		return apply_unary(node->operation, left);
	struct jdl_value right =
	    jdl_evaluate(e, (struct jdl_bound){ node->right, expression.scope });
	if (node->kind == JDL_SUBSCRIPT)
		return subscript(e, left, right, expression);
	return apply_binary(node->operation, left, right);
}

static struct jdl_value evaluate_node(struct jdl_evaluator *e, struct jdl_bound expression)
{
	const struct jdl_node *node = expression.node;
	switch (node->kind) {
	case JDL_ERROR:
		return value_error("the value is error");
	case JDL_BOOLEAN:
	case JDL_INTEGER:
		return (struct jdl_value){
			.kind = node->kind, .integer = node->integer, .origin = expression
		};
	case JDL_REAL:
		/* Where text is wanted, the number is taken as it was written. */
		jdl_spend(e, node->text ? strlen(node->text) / JDL_STEP_BYTES : 0);
		return (
		    struct jdl_value){ .kind = JDL_REAL, .real = node->real, .origin = expression };
	case JDL_STRING:
		/* Whoever gets a string will read it, so a long one is much work. */
		jdl_spend(e, strlen(node->text) / JDL_STEP_BYTES);
		return (struct jdl_value){
			.kind = JDL_STRING, .text = node->text, .origin = expression
		};
	case JDL_UNDEFINED:
	case JDL_LIST:
	case JDL_RECORD:
		return (struct jdl_value){ .kind = node->kind, .origin = expression };
	case JDL_NAME:
	case JDL_SELECT:
		return evaluate_reference(e, expression);
	case JDL_CALL:
		return apply_function(e, expression);
	case JDL_CHOICE:
		return apply_choice(e, expression.scope, node->condition, node->left, node->right);
	default:
		if (node->kind == JDL_BINARY && node->operation <= JDL_AND)
			return evaluate_logic(e, expression);
		return evaluate_operands(e, expression);
	}
}

struct jdl_value jdl_evaluate(struct jdl_evaluator *e, struct jdl_bound expression)
{
	struct jdl_value value = { 0 };
	e->open_evaluations++;
	e->is_in_cycle |= ++e->depth > MAX_EVALUATION_DEPTH;
	if (jdl_spend(e, 1) && !e->is_in_cycle)
		value = evaluate_node(e, expression);
	e->depth--;
	bool has_failed = e->is_exhausted || e->is_in_cycle;
	if (--e->open_evaluations == 0)
		e->is_in_cycle = false;
	if (has_failed)
		return value_error(
		    "attributes refer to each other in a cycle, or take too much work");
	return value;
}
