#include "base/text.h"

#include <stdio.h>

enum { EXCERPT_BYTES = 80 };

void text_reserve(struct text *t, size_t more_bytes)
{
	if (t->data && t->length + more_bytes < t->capacity)
		return;
	t->capacity = t->length * 2 + more_bytes + 32;
	char *larger = arena_alloc(t->arena, t->capacity);
	if (t->data)
		memcpy(larger, t->data, t->length);
	t->data = larger;
}

void text_printf(struct text *t, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	text_add(t, arena_vprintf(t->arena, format, arguments));
	va_end(arguments);
}

void text_add_item(struct text *t, const char *separator, const char *string)
{
	if (t->length)
		text_add(t, separator);
	text_add(t, string);
}

const char *text_string(const struct text *t)
{
	return t->data ? t->data : "";
}

void strings_add(struct arena *a, struct strings *list, const char *string)
{
	VECTOR_PUSH(a, list, string);
}

bool strings_contain(const struct strings *list, const char *string)
{
	FOR_EACH (item, list)
		if (string_equals(*item, string))
			return true;
	return false;
}

const char *strings_join(struct arena *a, const struct strings *list, const char *separator)
{
	struct text joined = { .arena = a };
	for (size_t i = 0; i < list->count; i++) {
		text_add(&joined, i ? separator : "");
		text_add(&joined, list->items[i]);
	}
	return text_string(&joined);
}

struct strings strings_split(struct arena *a, const char *string, const char *separators)
{
	struct strings parts = { 0 };
	for (string += strspn(string, separators); *string; string += strspn(string, separators)) {
		size_t length = strcspn(string, separators);
		strings_add(a, &parts, arena_strndup(a, string, length));
		string += length;
	}
	return parts;
}

bool string_equals(const char *left, const char *right)
{
	return left && right && strcmp(left, right) == 0;
}

bool string_equals_or_both_null(const char *left, const char *right)
{
	return (!left && !right) || string_equals(left, right);
}

bool string_is_one_of(const char *string, const char *words)
{
	size_t length = strlen(string);
	for (; *words; words += strspn(words, " ")) {
		size_t word_length = strcspn(words, " ");
		if (word_length == length && strncasecmp(words, string, length) == 0)
			return true;
		words += word_length;
	}
	return false;
}

bool string_starts_with(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends_with(const char *string, const char *suffix)
{
	size_t length = strlen(string);
	size_t suffix_length = strlen(suffix);
	return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

bool string_is_made_of(const char *string, const char *allowed)
{
	return *string && string[strspn(string, allowed)] == '\0';
}

const char *string_trim(struct arena *a, const char *string)
{
	string += strspn(string, BLANKS);
	size_t length = strlen(string);
	while (length && strchr(BLANKS, string[length - 1]))
		length--;
	return arena_strndup(a, string, length);
}

const char *string_replace(struct arena *a, const char *string, const char *old, const char *new)
{
	struct text result = { .arena = a };
	for (const char *hit = strstr(string, old); hit; hit = strstr(string, old)) {
		text_add_bytes(&result, string, (size_t)(hit - string));
		text_add(&result, new);
		string = hit + strlen(old);
	}
	text_add(&result, string);
	return text_string(&result);
}

const char *string_one_line(struct arena *a, const char *string)
{
	struct text joined = { .arena = a };
	struct strings lines = strings_split(a, string, "\r\n");
	FOR_EACH (line, &lines) {
		const char *trimmed = string_trim(a, *line);
		if (*trimmed)
			text_add_item(&joined, "; ", trimmed);
	}
	return text_string(&joined);
}

const char *string_excerpt(struct arena *a, const char *string)
{
	if (strnlen(string, EXCERPT_BYTES + 1) <= EXCERPT_BYTES)
		return string;
	return arena_printf(a, "%.*s...", EXCERPT_BYTES, string);
}

uint64_t string_digest(const char *string)
{
	uint64_t digest = UINT64_C(14695981039346656037);
	for (; *string; string++)
		digest = (digest ^ (unsigned char)*string) * UINT64_C(1099511628211);
	return digest;
}

const char *bytes_to_base64(struct arena *a, const void *bytes, size_t length)
{
	static const char alphabet[] = LETTERS DIGITS "+/";
	const unsigned char *in = bytes;
	char *encoded = arena_alloc(a, (length + 2) / 3 * 4 + 1);
	char *out = encoded;

	for (size_t i = 0; i < length; i += 3) {
		size_t present = length - i < 3 ? length - i : 3;
		uint32_t group = 0;
		for (size_t k = 0; k < present; k++)
			group |= (uint32_t)in[i + k] << (16 - 8 * k);
		memset(out, '=', 4);
		for (size_t k = 0; k <= present; k++)
			out[k] = alphabet[(group >> (18 - 6 * k)) & 63];
		out += 4;
	}
	return encoded;
}

size_t utf8_character_length(const char *bytes)
{
	static const uint32_t smallest_of_length[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *in = (const unsigned char *)bytes;
	if (in[0] < 0x80)
		return 1;
	if (in[0] < 0xc0 || in[0] > 0xf4)
		return 0;

	size_t length = 2 + (size_t)(in[0] >= 0xe0) + (size_t)(in[0] >= 0xf0);
	uint32_t code = in[0] & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if ((in[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (in[i] & 0x3fU);
	}
	bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
	return code < smallest_of_length[length] || code > 0x10ffff || is_surrogate ? 0 : length;
}

const char *string_as_utf8(struct arena *a, const char *string)
{
	if (!string)
		return NULL;
	const char *first_wide = string;
	while (*first_wide && (unsigned char)*first_wide < 0x80)
		first_wide++;
	if (!*first_wide)
		return string;

	struct text clean = { .arena = a };
	while (*string) {
		size_t length = utf8_character_length(string);
		if (length)
			text_add_bytes(&clean, string, length);
		else
			text_add(&clean, "\xef\xbf\xbd");
		string += length ? length : 1;
	}
	return text_string(&clean);
}

const char *string_printable(struct arena *a, const char *string)
{
	struct text shown = { .arena = a };
	for (string = string_as_utf8(a, string); *string; string++) {
		unsigned char byte = (unsigned char)*string;
		if (byte == '\n')
			text_add(&shown, "\\n");
		else if (byte < ' ' || byte == 0x7f)
			text_printf(&shown, "\\x%02x", byte);
		else
			text_add_char(&shown, *string);
	}
	return text_string(&shown);
}
