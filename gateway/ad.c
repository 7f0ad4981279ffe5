#include "gateway/ad.h"

#include <stdlib.h>

#include "base/text.h"
#include "base/units.h"
#include "jdl/parse.h"

#define OCTAL_DIGITS "01234567"

/* Decodes what follows a backslash. Returns its length, or 0 if it is no escape. */
static size_t decode_escape(const char *text, char *decoded)
{
	static const char written[] = "abfnrtv\\\"'?";
	static const char meant[] = "\a\b\f\n\r\t\v\\\"'?";
	const char *letter = *text ? strchr(written, *text) : NULL;
	if (letter) {
		*decoded = meant[letter - written];
		return 1;
	}
	char digits[sizeof "377"] = "";
	size_t length =
	    (size_t)smaller_of((int64_t)strspn(text, OCTAL_DIGITS), *text <= '3' ? 3 : 2);
	memcpy(digits, text, length);
	*decoded = (char)strtol(digits, NULL, 8);
	return *decoded ? length : 0;
}

/* Leaves alone a string that has only JDL's escapes, so that messages can still point into it. */
static void decode_string(struct arena *a, struct jdl_node *string)
{
	struct text decoded = { .arena = a };
	bool differs = false;
	FOR_EACH (literal, &string->items) {
		const char *text = (*literal)->at.src->text;
		for (size_t i = (*literal)->at.begin + 1; i + 1 < (*literal)->at.end; i++) {
			char meant;
			size_t length = text[i] == '\\' ? decode_escape(text + i + 1, &meant) : 0;
			differs |= length && !strchr("n\\\"", text[i + 1]);
			text_add_bytes(&decoded, length ? &meant : text + i, 1);
			i += length;
		}
	}
	if (differs) {
		string->text = text_string(&decoded);
		string->items = (struct jdl_nodes){ 0 };
	}
}

static void decode_strings(struct arena *a, const struct jdl_node *node)
{
	if (node->kind == JDL_STRING)
		decode_string(a, (struct jdl_node *)node); /* the tree is new, and only ours */
	struct jdl_nodes children = jdl_children(a, node);
	FOR_EACH (child, &children)
		decode_strings(a, *child);
}

struct jdl_ad *ad_parse(struct arena *a, const char *text, struct diags *d)
{
	struct jdl_ad *ad = jdl_parse(a, source_from_text(a, "request", text), d);
	if (ad)
		FOR_EACH (attribute, ad)
			decode_strings(a, (*attribute)->value);
	return ad;
}

bool ad_is_from_htcondor(const struct jdl_ad *ad)
{
	return jdl_ad_find(ad, "GridResource") || jdl_ad_find(ad, "JobDirectory");
}
