#include "base/name_set.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

struct name_slot {
	const char *name;
	void *value;
};

static struct name_slot *slot_for(const struct name_set *set, const char *name)
{
	uint64_t hash = 0;
	for (const unsigned char *c = (const unsigned char *)name; *c; c++)
		hash = (hash ^ (set->ignores_case ? (unsigned)tolower(*c) : *c)) *
		    UINT64_C(0x9e3779b97f4a7c15);

	int (*compare)(const char *, const char *) = set->ignores_case ? strcasecmp : strcmp;
	for (size_t i = hash >> 32;; i++) {
		struct name_slot *slot = &set->slots[i & (set->slot_count - 1)];
		if (!slot->name || compare(slot->name, name) == 0)
			return slot;
	}
}

static void grow(struct name_set *set)
{
	struct name_set old = *set;
	set->slot_count = old.slot_count ? old.slot_count * 4 : 32;
	set->slots = arena_alloc(set->arena, set->slot_count * sizeof *set->slots);
	for (size_t i = 0; i < old.slot_count; i++)
		if (old.slots[i].name)
			*slot_for(set, old.slots[i].name) = old.slots[i];
}

void *name_set_get(const struct name_set *set, const char *name)
{
	return set->slot_count ? slot_for(set, name)->value : NULL;
}

void *name_set_put(struct name_set *set, const char *name, void *value)
{
	if (set->name_count * 2 >= set->slot_count)
		grow(set);
	struct name_slot *slot = slot_for(set, name);
	void *previous = slot->value;
	set->name_count += !slot->name;
	*slot = (struct name_slot){ name, value };
	return previous;
}
