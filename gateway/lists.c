#include "gateway/lists.h"

#include <string.h>

bool list_split_single_quoted(struct arena *a, const char *text, struct strings *items)
{
	bool is_quoted = false;
	while (*(text += strspn(text, BLANKS))) {
		struct text item = { .arena = a };
		for (; *text && (is_quoted || !strchr(BLANKS, *text)); text++) {
			if (*text != '\'')
				text_add_char(&item, *text);
			else if (is_quoted && text[1] == '\'')
				text_add_char(&item, *text++);
			else
				is_quoted = !is_quoted;
		}
		strings_add(a, items, text_string(&item));
	}
	return !is_quoted;
}

bool list_split_double_quoted(struct arena *a, const char *text, struct strings *items)
{
	while (*(text += strspn(text, BLANKS))) {
		struct text item = { .arena = a };
		if (*text++ != '"')
			return false;
		for (; *text && *text != '"'; text++) {
			/* The daemon also puts a backslash before & ( and ), which need none. */
			if (*text == '\\' && text[1] && strchr("\"\\$`&()", text[1]))
				text++;
			text_add_char(&item, *text);
		}
		if (!*text++ || (*text && !strchr(BLANKS, *text)))
			return false;
		strings_add(a, items, text_string(&item));
	}
	return true;
}

struct strings list_split_at(struct arena *a, const char *text, const char *separators)
{
	struct strings items = { 0 };
	struct strings parts = strings_split(a, text, separators);
	FOR_EACH (part, &parts) {
		const char *item = string_trim(a, *part);
		if (*item)
			strings_add(a, &items, item);
	}
	return items;
}
