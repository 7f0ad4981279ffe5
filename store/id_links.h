/* A link leads from each job's id to its key. Whoever creates the link has the id. */
#pragma once

#include "store/record.h"

/* The key, or NULL with errno set. */
const char *id_link_read(struct arena *a, const struct store *store, const char *id);
/* A scheduler may give a number out again. The record's stamp then grows until its id is free. */
bool id_link_claim(struct arena *a, struct record *record);
void id_link_remove(struct arena *a, const struct record *record);
/* Sets the record's id from a link to its key, and the link's age. False if there is none. */
bool id_link_find(struct arena *a, struct record *record);
