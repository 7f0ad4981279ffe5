#include "jdl/tree.h"

#include "base/text.h"

struct jdl_ad *jdl_ad_new(struct arena *a)
{
	struct jdl_ad *ad = ARENA_NEW(a, struct jdl_ad);
	ad->by_name = (struct name_set){ .arena = a, .ignores_case = true };
	return ad;
}

void jdl_ad_add(
    struct jdl_ad *ad, struct span name_at, const char *name, const struct jdl_node *value)
{
	struct arena *a = ad->by_name.arena;
	struct jdl_attribute *attribute = ARENA_NEW(a, struct jdl_attribute);
	attribute->name = name;
	attribute->name_at = name_at;
	attribute->at = span_join(name_at, value->at);
	attribute->value = value;
	VECTOR_PUSH(a, ad, attribute);

	struct jdl_attribute *earlier = name_set_put(&ad->by_name, name, attribute);
	if (earlier)
		earlier->is_replaced = true;
}

void jdl_ad_set(struct jdl_ad *ad, const char *name, const struct jdl_node *value)
{
	struct arena *a = ad->by_name.arena;
	struct jdl_attribute *attribute = ARENA_NEW(a, struct jdl_attribute);
	attribute->name = name;
	attribute->value = value;
	struct jdl_attribute *present = name_set_add(&ad->by_name, name, attribute);
	if (present)
		present->value = value;
	else
		VECTOR_PUSH(a, ad, attribute);
}

struct jdl_attribute *jdl_ad_find(const struct jdl_ad *ad, const char *name)
{
	return ad ? name_set_get(&ad->by_name, name) : NULL;
}

struct jdl_node *jdl_node_new(struct arena *a, enum jdl_kind kind, struct span at)
{
	struct jdl_node *node = ARENA_NEW(a, struct jdl_node);
	node->kind = kind;
	node->at = at;
	node->depth = 1;
	return node;
}

const struct jdl_node *jdl_string_new(struct arena *a, const char *text, struct span at)
{
	struct jdl_node *node = jdl_node_new(a, JDL_STRING, at);
	node->text = text;
	return node;
}

const struct jdl_node *jdl_integer_new(struct arena *a, int64_t value, struct span at)
{
	struct jdl_node *node = jdl_node_new(a, JDL_INTEGER, at);
	node->integer = value;
	return node;
}

const struct jdl_node *jdl_boolean_new(struct arena *a, bool value, struct span at)
{
	struct jdl_node *node = jdl_node_new(a, JDL_BOOLEAN, at);
	node->integer = value;
	return node;
}

static bool add_dotted_name(struct text *name, const struct jdl_node *node)
{
	if (node->kind != JDL_NAME &&
	    (node->kind != JDL_SELECT || !add_dotted_name(name, node->left)))
		return false;
	text_add_item(name, ".", node->text);
	return true;
}

const char *jdl_dotted_name(struct arena *a, const struct jdl_node *node)
{
	if (node->kind == JDL_NAME)
		return node->text;
	struct text name = { .arena = a };
	return add_dotted_name(&name, node) ? text_string(&name) : NULL;
}

struct jdl_nodes jdl_children(struct arena *a, const struct jdl_node *node)
{
	if (node->kind == JDL_LIST || node->kind == JDL_CALL)
		return node->items;

	struct jdl_nodes children = { 0 };
	if (node->kind <= JDL_NAME)
		return children;
	const struct jdl_node *operands[] = { node->condition, node->left, node->right };
	for (size_t i = 0; i < COUNT_OF(operands); i++)
		if (operands[i])
			VECTOR_PUSH(a, &children, operands[i]);
	return children;
}
