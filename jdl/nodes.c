#include "jdl/nodes.h"

#include <strings.h>

#include "jdl/grammar.h"
#include "jdl/syntax_errors.h"

static void adopt(struct parser *p, struct jdl_node *parent, const struct jdl_node *child)
{
	if (!child || child->depth < parent->depth)
		return;
	parent->depth = child->depth + 1;
	if (parent->depth > JDL_MAX_DEPTH)
		parser_report_depth(p, parent->at);
}

struct jdl_node *parser_operation(struct parser *p, enum jdl_kind kind, struct span at,
    const struct jdl_node *left, const struct jdl_node *right, const struct jdl_node *condition)
{
	struct jdl_node *node = jdl_node_new(p->arena, kind, at);
	node->left = left;
	node->right = right;
	node->condition = condition;
	adopt(p, node, left);
	adopt(p, node, right);
	adopt(p, node, condition);
	return node;
}

struct jdl_node *parser_unary(
    struct parser *p, struct span at, enum jdl_operation operation, const struct jdl_node *operand)
{
	struct jdl_node *node = parser_operation(p, JDL_UNARY, at, operand, NULL, NULL);
	node->operation = operation;
	return node;
}

struct jdl_node *parser_binary(struct parser *p, struct span at, enum jdl_operation operation,
    const struct jdl_node *left, const struct jdl_node *right)
{
	struct jdl_node *node = parser_operation(p, JDL_BINARY, at, left, right, NULL);
	node->operation = operation;
	return node;
}

struct jdl_node *parser_append(struct parser *p, struct jdl_node *list, const struct jdl_node *item)
{
	VECTOR_PUSH(p->arena, &list->items, item);
	adopt(p, list, item);
	return list;
}

void parser_attribute(
    struct parser *p, struct jdl_ad *ad, const struct jdl_node *key, const struct jdl_node *value)
{
	jdl_ad_add(ad, key->at, key->text, value);
	/* Before any other token, a stray quote has probably cut the string short. */
	int next = p->current.kind;
	bool is_whole = next == ';' || next == ']' || next == TOKEN_END || next == TOKEN_KEY;
	if (is_whole && value->kind == JDL_STRING && !p->has_open_string &&
	    strcasecmp(key->text, "CERequirements") == 0)
		VECTOR_PUSH(p->arena, &p->quoted_expressions, value);
}

struct jdl_node *parser_record(struct parser *p, struct jdl_ad *ad, struct span at)
{
	struct jdl_node *node = jdl_node_new(p->arena, JDL_RECORD, at);
	node->record = ad;
	ad->at = at;
	FOR_EACH (attribute, ad)
		adopt(p, node, (*attribute)->value);
	return node;
}
