/* Whose job it is: the VO that counts, and what stands behind it. */
#pragma once

#include "site/site.h"
#include "translators/job.h"

/* Any text may be NULL. The token's names are a claim only where the source says so. */
struct submitter {
	const char *vo;
	enum identity_source source; /* of the VO; without one, of the token */
	const char *subject;         /* the proxy's, which may be unverified, or a gateway's word */
	const char *token_issuer;
	const char *token_subject;
	struct strings token_groups;
};

/* Works it out from the job's credentials, the calling account and the [vo] sections. */
struct submitter submitter_of(const struct site *site, const struct job *job);

static inline bool submitter_is_trusted(const struct submitter *submitter)
{
	return submitter->vo && submitter->source > IDENTITY_CLAIMED;
}

/* "proxy", "token", "account", "gateway" or "claimed"; NULL for none. */
const char *identity_source_name(enum identity_source source);
