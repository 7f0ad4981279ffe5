#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sysexits.h>

/* Under AddressSanitizer every allocation is its own block, so that overruns are seen. */
#ifdef CEBATCH_SANITIZE
enum { BLOCK_BYTES = 0 };
#else
enum { BLOCK_BYTES = 32 * 1024 };
#endif

struct block {
	struct block *previous;
	max_align_t data[];
};

struct arena {
	struct block *last;
	char *free_space;
	size_t free_bytes;
	size_t used_bytes;
};

void out_of_memory(void)
{
	fputs("cebatch: error: out of memory [out-of-memory]\n", stderr);
	exit(EX_OSERR);
}

struct arena *arena_new(void)
{
	struct arena *a = calloc(1, sizeof *a);
	if (!a)
		out_of_memory();
	return a;
}

void arena_free(struct arena *a)
{
	if (!a)
		return;
	while (a->last) {
		struct block *previous = a->last->previous;
		free(a->last);
		a->last = previous;
	}
	free(a);
}

size_t arena_used_bytes(const struct arena *a)
{
	return a->used_bytes;
}

__attribute__((noinline)) static char *add_block(struct arena *a, size_t size_bytes)
{
	struct block *block = malloc(sizeof *block + size_bytes);
	if (!block)
		out_of_memory();
	block->previous = a->last;
	a->last = block;
	return (char *)block->data;
}

static inline void *take(struct arena *a, size_t size_bytes)
{
	if (size_bytes > SIZE_MAX / 2)
		out_of_memory();
	size_t units = size_bytes ? (size_bytes - 1) / alignof(max_align_t) + 1 : 1;
	size_t padded_bytes = units * alignof(max_align_t);
	a->used_bytes += padded_bytes;
	if (padded_bytes > BLOCK_BYTES / 4)
		return add_block(a, size_bytes);

	if (padded_bytes > a->free_bytes) {
		a->free_space = add_block(a, BLOCK_BYTES);
		a->free_bytes = BLOCK_BYTES;
	}
	void *memory = a->free_space;
	a->free_space += padded_bytes;
	a->free_bytes -= padded_bytes;
	return memory;
}

void *arena_alloc(struct arena *a, size_t size_bytes)
{
	return memset(take(a, size_bytes), 0, size_bytes);
}

void *arena_copy(struct arena *a, const void *data, size_t size_bytes)
{
	return memcpy(take(a, size_bytes), data, size_bytes);
}

char *arena_strndup(struct arena *a, const char *text, size_t length)
{
	char *copy = memcpy(take(a, length + 1), text, length);
	copy[length] = '\0';
	return copy;
}

char *arena_strdup(struct arena *a, const char *text)
{
	return arena_strndup(a, text, strlen(text));
}

char *arena_vprintf(struct arena *a, const char *format, va_list arguments)
{
	char first_try[256];
	va_list again;
	va_copy(again, arguments);
	int length = vsnprintf(first_try, sizeof first_try, format, arguments);
	if (length < 0)
		out_of_memory();

	char *text = take(a, (size_t)length + 1);
	if ((size_t)length < sizeof first_try)
		memcpy(text, first_try, (size_t)length + 1);
	else
		vsnprintf(text, (size_t)length + 1, format, again);
	va_end(again);
	return text;
}

char *arena_printf(struct arena *a, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = arena_vprintf(a, format, arguments);
	va_end(arguments);
	return text;
}

void *arena_grow(struct arena *a, void *items, size_t count, size_t *capacity, size_t item_bytes)
{
	if (items && count < *capacity)
		return items;
	*capacity = count ? count * 2 : 4;
	void *larger = take(a, *capacity * item_bytes);
	if (items)
		memcpy(larger, items, count * item_bytes);
	return larger;
}
