/* Mends what a power cut, a full disk or an older version has left wrong in an account's records.
 */
#pragma once

#include "store/record.h"

enum repair_kind {
	REPAIR_NONE,
	REPAIR_REBUILT,
	REPAIR_SET_ASIDE,
	REPAIR_NEW_ID,    /* another record had the same */
	REPAIR_LINK,      /* from the id to the key */
	REPAIR_DIRECTORY, /* the job's, in the spool */
};

struct repair {
	enum repair_kind kind;
	const struct record *record;
};

/* With `is_dry_run` it only says what it would do. */
enum outcome repair_key(struct arena *a, const struct site *site, const struct store *store,
    const char *key, bool is_dry_run, struct repair *repair, struct diags *d);
