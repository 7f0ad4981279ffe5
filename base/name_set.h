/* A hash table from names to pointers, so that long inputs stay linear. Names are not copied. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* Start with `struct name_set set = { .arena = a };`. */
struct name_set {
	struct arena *arena;
	bool ignores_case;
	struct name_slot *slots;
	size_t slot_count;
	size_t name_count;
};

/* NULL if the name is absent. */
void *name_set_get(const struct name_set *set, const char *name);
/* Adds the name only if it is absent; else returns the value that it has. */
void *name_set_add(struct name_set *set, const char *name, void *value);
/* Returns the value that the name had before, or NULL. */
void *name_set_put(struct name_set *set, const char *name, void *value);
