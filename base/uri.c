#include "base/uri.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"

const char *uri_encode(struct arena *a, const char *text, const char *kept)
{
	struct text encoded = { .arena = a };
	for (; *text; text++) {
		if (strchr(LETTERS DIGITS "-._~", *text) || strchr(kept, *text))
			text_add_char(&encoded, *text);
		else
			text_printf(&encoded, "%%%02X", (unsigned char)*text);
	}
	return text_string(&encoded);
}

const char *uri_file_name(struct arena *a, const char *uri)
{
	struct text name = { .arena = a };
	for (const char *c = path_base_name(arena_strndup(a, uri, strcspn(uri, "?#"))); *c; c++) {
		char byte = *c;
		if (*c == '%' && strspn(c + 1, DIGITS "abcdefABCDEF") >= 2) {
			byte = (char)strtol((char[]){ c[1], c[2], '\0' }, NULL, 16);
			c += 2;
		}
		text_add_bytes(&name, byte == '/' || byte == '\0' ? "_" : &byte, 1);
	}
	const char *text = text_string(&name);
	return !*text || string_equals(text, ".") || string_equals(text, "..") ? "_" : text;
}

bool uri_is_transferable(const char *uri)
{
	return string_starts_with(uri, "gsiftp://") || string_starts_with(uri, "http://") ||
	    string_starts_with(uri, "https://");
}
