#include "translators/fields_json.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"

static void add_string(struct text *json, const char *string)
{
	static const char escaped[] = "\"\\\b\f\n\r\t";
	static const char letters[] = "\"\\bfnrt";
	text_add_char(json, '"');
	for (string = string_as_utf8(json->arena, string);; string++) {
		size_t plain = 0;
		while ((unsigned char)string[plain] >= ' ' && string[plain] != '"' &&
		    string[plain] != '\\')
			plain++;
		text_add_bytes(json, string, plain);
		string += plain;
		if (!*string)
			break;
		const char *known = strchr(escaped, *string);
		if (known)
			text_add_bytes(json, (char[]){ '\\', letters[known - escaped] }, 2);
		else
			text_printf(json, "\\u%04X", (unsigned)*string);
	}
	text_add_char(json, '"');
}

static void add_value(struct text *json, const struct jdl_node *node)
{
	if (node->kind == JDL_BOOLEAN) {
		text_add(json, node->integer ? "true" : "false");
	} else if (node->kind == JDL_INTEGER) {
		text_add(json, format_integer(json->arena, node->integer));
	} else if (node->kind == JDL_STRING) {
		add_string(json, node->text);
	} else if (node->kind == JDL_LIST) {
		text_add_char(json, '[');
		FOR_EACH (item, &node->items) {
			if (item != node->items.items)
				text_add_char(json, ',');
			add_value(json, *item);
		}
		text_add_char(json, ']');
	} else {
		text_add(json, "null");
	}
}

const char *fields_as_json(struct arena *a, const struct jdl_ad *fields)
{
	enum { USUAL_BYTES = 1024 };
	struct text json = { .arena = a };
	text_reserve(&json, USUAL_BYTES);
	text_add_char(&json, '{');
	FOR_EACH (field, fields) {
		/* The names are ours, and need no escapes. */
		text_add(&json, field == fields->items ? "\"" : ",\"");
		text_add(&json, (*field)->name);
		text_add(&json, "\":");
		add_value(&json, (*field)->value);
	}
	text_add_char(&json, '}');
	return text_string(&json);
}
