#include "jdl/print.h"

#include <inttypes.h>

#include "base/text.h"

static const char *const signs[] = {
	[JDL_OR] = "||",
	[JDL_AND] = "&&",
	[JDL_BIT_OR] = "|",
	[JDL_BIT_XOR] = "^",
	[JDL_BIT_AND] = "&",
	[JDL_EQUAL] = "==",
	[JDL_NOT_EQUAL] = "!=",
	[JDL_IS] = "=?=",
	[JDL_IS_NOT] = "=!=",
	[JDL_LESS] = "<",
	[JDL_LESS_OR_EQUAL] = "<=",
	[JDL_GREATER] = ">",
	[JDL_GREATER_OR_EQUAL] = ">=",
	[JDL_SHIFT_LEFT] = "<<",
	[JDL_SHIFT_RIGHT] = ">>",
	[JDL_SHIFT_RIGHT_UNSIGNED] = ">>>",
	[JDL_ADD] = "+",
	[JDL_SUBTRACT] = "-",
	[JDL_MULTIPLY] = "*",
	[JDL_DIVIDE] = "/",
	[JDL_REMAINDER] = "%",
	[JDL_NOT] = "!",
	[JDL_BIT_NOT] = "~",
	[JDL_NEGATE] = "-",
	[JDL_KEEP_SIGN] = "+",
};

static void add_ad(struct text *out, const struct jdl_ad *ad);

static void add_string(struct text *out, const char *string)
{
	text_add_char(out, '"');
	for (; *string; string++) {
		if (strchr("\"\\\n", *string))
			text_add_char(out, '\\');
		text_add_bytes(out, *string == '\n' ? "n" : string, 1);
	}
	text_add_char(out, '"');
}

static void add_node(struct text *out, const char *before, const struct jdl_node *node);

static void add_items(struct text *out, const struct jdl_nodes *items, const char *brackets)
{
	text_add_char(out, brackets[0]);
	FOR_EACH (item, items)
		add_node(out, item == items->items ? "" : ", ", *item);
	text_add_char(out, brackets[1]);
}

static void add_operation(struct text *out, const struct jdl_node *node)
{
	text_add_char(out, '(');
	if (node->kind == JDL_UNARY) {
		add_node(out, signs[node->operation], node->left);
	} else if (node->kind == JDL_BINARY) {
		add_node(out, "", node->left);
		add_node(
		    out, arena_printf(out->arena, " %s ", signs[node->operation]), node->right);
	} else {
		add_node(out, "", node->condition);
		if (node->left)
			add_node(out, " ? ", node->left);
		add_node(out, node->left ? " : " : " ?: ", node->right);
	}
	text_add_char(out, ')');
}

static void add_node(struct text *out, const char *before, const struct jdl_node *node)
{
	text_add(out, before);
	switch (node->kind) {
	case JDL_UNDEFINED:
	case JDL_ERROR:
		text_add(out, node->kind == JDL_ERROR ? "error" : "undefined");
		break;
	case JDL_BOOLEAN:
		text_add(out, node->integer ? "true" : "false");
		break;
	case JDL_INTEGER:
		text_printf(out, "%" PRId64, node->integer);
		break;
	case JDL_REAL:
		text_printf(out, "%#.17g", node->real);
		break;
	case JDL_STRING:
		add_string(out, node->text);
		break;
	case JDL_LIST:
		add_items(out, &node->items, "{}");
		break;
	case JDL_RECORD:
		add_ad(out, node->record);
		break;
	case JDL_NAME:
		text_add(out, node->text);
		break;
	case JDL_SELECT:
		add_node(out, "", node->left);
		text_printf(out, ".%s", node->text);
		break;
	case JDL_SUBSCRIPT:
		add_node(out, "", node->left);
		add_node(out, "[", node->right);
		text_add_char(out, ']');
		break;
	case JDL_CALL:
		text_add(out, node->text);
		add_items(out, &node->items, "()");
		break;
	default:
		add_operation(out, node);
	}
}

static void add_ad(struct text *out, const struct jdl_ad *ad)
{
	text_add(out, "[\n");
	FOR_EACH (attribute, ad) {
		if ((*attribute)->is_replaced)
			continue;
		text_printf(out, "  %s", (*attribute)->name);
		add_node(out, " = ", (*attribute)->value);
		text_add(out, ";\n");
	}
	text_add_char(out, ']');
}

const char *jdl_print_ad(struct arena *a, const struct jdl_ad *ad)
{
	struct text out = { .arena = a };
	add_ad(&out, ad);
	return text_string(&out);
}
