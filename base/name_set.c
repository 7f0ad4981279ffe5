#include "base/name_set.h"

#include <stdint.h>
#include <string.h>
#include <strings.h>

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

struct name_slot {
	const char *name;
	void *value;
	uint32_t hash;
};

/* Lowers the case of eight bytes at once. The sums leave their answers in each top bit. */
static uint64_t fold_case(uint64_t bytes)
{
	uint64_t low_bits = bytes & EACH_BYTE(0x7f);
	uint64_t from_a = low_bits + EACH_BYTE(0x80 - 'A');
	uint64_t past_z = low_bits + EACH_BYTE(0x80 - 'Z' - 1);
	return bytes | (from_a & ~past_z & ~bytes & EACH_BYTE(0x80)) >> 2;
}

static uint64_t mix(const struct name_set *set, uint64_t hash, uint64_t bytes)
{
	hash =
	    (hash ^ (set->ignores_case ? fold_case(bytes) : bytes)) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 32;
}

static uint32_t hash_of(const struct name_set *set, const char *name)
{
	size_t length = strlen(name);
	uint64_t hash = length;
	uint64_t bytes = 0;
	if (length < sizeof bytes) {
		for (size_t i = 0; i < length; i++)
			bytes = bytes << 8 | (unsigned char)name[i];
	} else {
		for (size_t i = 0; i + sizeof bytes < length; i += sizeof bytes) {
			memcpy(&bytes, name + i, sizeof bytes);
			hash = mix(set, hash, bytes);
		}
		memcpy(&bytes, name + length - sizeof bytes, sizeof bytes);
	}
	/* A last round, so that the high bytes reach the low bits too. */
	return (uint32_t)(mix(set, hash, bytes) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static struct name_slot *slot_for(const struct name_set *set, const char *name, uint32_t hash)
{
	for (size_t i = hash;; i++) {
		struct name_slot *slot = &set->slots[i & (set->slot_count - 1)];
		if (!slot->name ||
		    (slot->hash == hash &&
		        (set->ignores_case ? strcasecmp : strcmp)(slot->name, name) == 0))
			return slot;
	}
}

static void grow(struct name_set *set)
{
	struct name_set old = *set;
	set->slot_count = old.slot_count ? old.slot_count * 4 : 16;
	set->slots = arena_alloc(set->arena, set->slot_count * sizeof *set->slots);
	for (size_t i = 0; i < old.slot_count; i++)
		if (old.slots[i].name)
			*slot_for(set, old.slots[i].name, old.slots[i].hash) = old.slots[i];
}

void *name_set_get(const struct name_set *set, const char *name)
{
	return set->slot_count ? slot_for(set, name, hash_of(set, name))->value : NULL;
}

static struct name_slot *claim_slot(struct name_set *set, const char *name)
{
	if (set->name_count * 4 >= set->slot_count * 3)
		grow(set);
	uint32_t hash = hash_of(set, name);
	struct name_slot *slot = slot_for(set, name, hash);
	set->name_count += !slot->name;
	slot->name = name;
	slot->hash = hash;
	return slot;
}

void *name_set_add(struct name_set *set, const char *name, void *value)
{
	struct name_slot *slot = claim_slot(set, name);
	void *present = slot->value;
	if (!present)
		slot->value = value;
	return present;
}

void *name_set_put(struct name_set *set, const char *name, void *value)
{
	struct name_slot *slot = claim_slot(set, name);
	void *previous = slot->value;
	slot->value = value;
	return previous;
}
