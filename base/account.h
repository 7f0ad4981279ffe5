/* A Unix account. */
#pragma once

#include <sys/types.h>

#include "base/arena.h"

struct account {
	uid_t id;
	const char *state_home; /* $XDG_STATE_HOME or its default; NULL if only passwd can tell */
};

/* The one that this process acts as, with what its environment says. */
struct account account_of_caller(struct arena *a);
/* As passwd has it, which is what a job gets. */
const char *account_home(struct arena *a, struct account account);
const char *account_state_home(struct arena *a, struct account account);
