/* The names of the account that runs the program. They may come from LDAP, so each is sought once.
 */
#pragma once

#include "base/text.h"

struct caller;

/* Looks nothing up yet. */
struct caller *caller_new(struct arena *a);
/* Stands for another account. Of its groups, the first is the primary one. */
struct caller *caller_named(struct arena *a, const char *user, struct strings groups);

/* An id that has no name is given as its number. */
const char *caller_user(struct caller *caller);
const char *caller_group(struct caller *caller);
/* That group first, then the supplementary ones. */
const struct strings *caller_groups(struct caller *caller);
