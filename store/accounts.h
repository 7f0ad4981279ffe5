/* The accounts that may have jobs. Finding them opens nothing that is theirs. */
#pragma once

#include "store/store.h"

struct holder {
	uid_t id;
	gid_t group_id;
	const char *name; /* its number, if it has none */
	const char *home; /* NULL if it has no entry in passwd */
};

struct holders {
	VECTOR_OF(struct holder);
};

struct holder holder_of_caller(struct arena *a);
/* The caller first. False means that d says why the list may not be whole. */
bool holders_find(
    struct arena *a, const struct site *site, struct holders *holders, struct diags *d);
