#include "base/uri.h"

#include <ctype.h>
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

/* Takes one byte, which may be encoded. */
static char take_byte(const char **rest)
{
	const char *c = (*rest)++;
	if (*c != '%' || !isxdigit((unsigned char)c[1]) || !isxdigit((unsigned char)c[2]))
		return *c;
	*rest += 2;
	return (char)strtol((char[]){ c[1], c[2], '\0' }, NULL, 16);
}

const char *uri_decode(struct arena *a, const char *text)
{
	struct text decoded = { .arena = a };
	while (*text)
		text_add_char(&decoded, take_byte(&text));
	return strlen(text_string(&decoded)) == decoded.length ? text_string(&decoded) : NULL;
}

const char *uri_file_name(struct arena *a, const char *uri)
{
	struct text name = { .arena = a };
	for (const char *c = path_base_name(arena_strndup(a, uri, strcspn(uri, "?#"))); *c;) {
		char byte = take_byte(&c);
		text_add_bytes(&name, byte == '/' || byte == '\0' ? "_" : &byte, 1);
	}
	const char *text = text_string(&name);
	return !*text || string_equals(text, ".") || string_equals(text, "..") ? "_" : text;
}

bool uri_is_transferable(const char *uri)
{
	return string_starts_with(uri, "gsiftp://") || string_starts_with(uri, "http://") ||
	    string_starts_with(uri, "https://") || string_starts_with(uri, "davs://") ||
	    string_starts_with(uri, "root://") || string_starts_with(uri, "roots://");
}
