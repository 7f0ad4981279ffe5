/* What came in for a job, what was made of it and what went out. It lies in the key's lock file. */
#pragma once

#include <jansson.h>

#include "store/record.h"

struct story {
	json_t *facts;       /* jobs/intent.c says which; whoever holds the story releases it */
	const char *request; /* JDL or a gateway's ClassAd; "" for a job that had neither */
	const char *script;
};

struct text story_pack(struct arena *a, const struct story *story);
/* False for a job of an earlier release, which kept none. */
bool story_read(struct arena *a, const struct record *record, struct story *story);
