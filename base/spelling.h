/* "Did you mean": offer each known name, then read `best`. */
#pragma once

#include <stddef.h>

/* Start with `struct spelling s = { .written = name };`. */
struct spelling {
	const char *written;
	const char *best; /* NULL if nothing offered was close */
	size_t best_distance;
};

void spelling_offer(struct spelling *s, const char *known);
