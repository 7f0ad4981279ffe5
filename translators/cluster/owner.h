/* The account that a job belongs to, for access lists and quotas. */
#pragma once

#include "base/text.h"

struct owner {
	const char *name; /* NULL where it makes no sense to ask, as for another site's files */
	int64_t id;       /* -1 if this machine does not know the account */
	struct strings groups; /* the primary one first; none if the account is not known */
};

struct owner owner_named(struct arena *a, const char *name);
struct owner owner_of_caller(struct arena *a);
/* "" if it is not known. */
const char *owner_primary_group(const struct owner *owner);
/* "other jobs of alice end", for a cause's `until`. */
const char *owner_jobs_end(struct arena *a, const char *name);
