/* Memory that is released all at once. Running out of it ends the program, here and nowhere else.
 */
#pragma once

#include <stdarg.h>
#include <stddef.h>

struct arena;

struct arena *arena_new(void);
void arena_free(struct arena *a);
/* How much has been asked of it so far, for budgets. */
size_t arena_used_bytes(const struct arena *a);

/* Zeroed, and aligned for any type. */
void *arena_alloc(struct arena *a, size_t size_bytes) __attribute__((returns_nonnull));
void *arena_copy(struct arena *a, const void *data, size_t size_bytes)
    __attribute__((returns_nonnull));
char *arena_strdup(struct arena *a, const char *text) __attribute__((returns_nonnull));
char *arena_strndup(struct arena *a, const char *text, size_t length)
    __attribute__((returns_nonnull));
char *arena_printf(struct arena *a, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
char *arena_vprintf(struct arena *a, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0), returns_nonnull));

/* Returns `items`, or a larger copy of them if they fill their capacity. Use VECTOR_PUSH. */
void *arena_grow(struct arena *a, void *items, size_t count, size_t *capacity, size_t item_bytes)
    __attribute__((returns_nonnull));

_Noreturn void out_of_memory(void);

#define ARENA_NEW(a, type) ((type *)arena_alloc((a), sizeof(type)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The members of a growable array; all zero is an empty one. Pushing may move the items. */
#define VECTOR_OF(type) \
	type *items; \
	size_t count; \
	size_t capacity

#define VECTOR_PUSH(a, vector, ...) \
	do { \
		__typeof__(*(vector)->items) pushed_item = (__VA_ARGS__); \
		if (!(vector)->items || (vector)->count >= (vector)->capacity) \
			(vector)->items = arena_grow((a), (vector)->items, (vector)->count, \
			    &(vector)->capacity, sizeof(__typeof__(pushed_item))); \
		(vector)->items[(vector)->count++] = pushed_item; \
	} while (0)

/* Declares `item` as a pointer to each element in turn. */
#define FOR_EACH(item, vector) \
	for (__typeof__(*(vector)->items) *(item) = (vector)->items; \
	     (item) && (item) < (vector)->items + (vector)->count; (item)++)
