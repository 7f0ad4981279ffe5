/*
 * Where an account's records and sandboxes are. Each account has a private directory, named by
 * its user id, in state_dir and in spool_dir, so those two can be shared like /tmp.
 */
#pragma once

#include "base/account.h"
#include "site/site.h"

struct store {
	uid_t owner;
	char *owner_name; /* empty until store_owner_name needs it */
	const char *state_dir;
	const char *spool_dir; /* holds a directory for each key */
};

/* These only work out names. */
const struct store *store_of(struct arena *a, const struct site *site, struct account account);
const struct store *store_of_caller(struct arena *a, const struct site *site);
const char *store_job_dir(struct arena *a, const struct store *store, const char *key);
const char *store_tag(struct arena *a, const char *job_dir, const char *fingerprint);

/* "" if the account has none. */
const char *store_owner_name(const struct store *store);

/* Creates the account's directories, and makes sure that nobody else controls them. */
bool store_prepare(struct arena *a, const struct store *store, struct diags *d);
/* The same check, for reading. A store that does not exist yet passes. */
bool store_check(struct arena *a, const struct store *store, struct diags *d);
/* Root may have made a directory for each account in place of opening the whole. */
bool store_root_is_handed_out(struct arena *a, const char *path);
