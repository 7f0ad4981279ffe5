/* Building and taking apart strings. Every result lives in the arena that was passed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/arena.h"

#define DIGITS "0123456789"
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A growing string. Start with `struct text t = { .arena = a };`. */
struct text {
	struct arena *arena;
	char *data;
	size_t length;
	size_t capacity;
};

/* Makes room ahead of time. */
void text_reserve(struct text *t, size_t more_bytes);

/* These three are inline, so that adding a constant costs a few instructions. */
static inline void text_add_bytes(struct text *t, const void *bytes, size_t length)
{
	if (!t->data || t->length + length >= t->capacity)
		text_reserve(t, length);
	char *end = t->data + t->length;
	t->length += length;
	memcpy(end, bytes, length);
	end[length] = '\0';
}

static inline void text_add(struct text *t, const char *string)
{
	text_add_bytes(t, string, strlen(string));
}

static inline void text_add_char(struct text *t, char c)
{
	text_add_bytes(t, &c, 1);
}

void text_printf(struct text *t, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Adds `separator` first unless the text is empty. */
void text_add_item(struct text *t, const char *separator, const char *string);
/* Never NULL. */
const char *text_string(const struct text *t);

struct strings {
	VECTOR_OF(const char *);
};

void strings_add(struct arena *a, struct strings *list, const char *string);
bool strings_contain(const struct strings *list, const char *string);
const char *strings_join(struct arena *a, const struct strings *list, const char *separator);
/* The parts between any of the separators, without empty ones. */
struct strings strings_split(struct arena *a, const char *string, const char *separators);

bool string_equals(const char *left, const char *right); /* false if either is NULL */
bool string_equals_or_both_null(const char *left, const char *right);
/* Whether it is among the blank-separated words, without regard to case. */
bool string_is_one_of(const char *string, const char *words);
bool string_starts_with(const char *string, const char *prefix);
bool string_ends_with(const char *string, const char *suffix);
/* True if the string is not empty and has no byte outside `allowed`. */
bool string_is_made_of(const char *string, const char *allowed);
const char *string_trim(struct arena *a, const char *string);
const char *string_replace(struct arena *a, const char *string, const char *old, const char *new);
/* The lines, trimmed and joined by "; ", for quoting a program's words inside a message. */
const char *string_one_line(struct arena *a, const char *string);
/* At most a few dozen bytes and "...", for quoting a value inside a message. */
const char *string_excerpt(struct arena *a, const char *string);
/* A 64-bit FNV-1a digest: it tells accidents apart, not adversaries. */
uint64_t string_digest(const char *string);
const char *bytes_to_base64(struct arena *a, const void *bytes, size_t length);

/* The length of the well-formed UTF-8 character at `bytes`, or 0 if there is none. */
size_t utf8_character_length(const char *bytes);
/* Stray bytes become U+FFFD, as JSON demands. NULL stays NULL. */
const char *string_as_utf8(struct arena *a, const char *string);
/* Control characters become escapes such as \n and \x1b, so that a terminal shows them. */
const char *string_printable(struct arena *a, const char *string);
