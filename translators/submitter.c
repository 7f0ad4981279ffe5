#include "translators/submitter.h"

#include <fnmatch.h>

const char *identity_source_name(enum identity_source source)
{
	static const char *const names[] = {
		[IDENTITY_CLAIMED] = "claimed",
		[IDENTITY_GATEWAY] = "gateway",
		[IDENTITY_ACCOUNT] = "account",
		[IDENTITY_TOKEN] = "token",
		[IDENTITY_PROXY] = "proxy",
	};
	return names[source];
}

static bool matches(const struct setting *patterns, const char *name)
{
	FOR_EACH (pattern, &patterns->words)
		if (fnmatch(*pattern, name, 0) == 0)
			return true;
	return false;
}

/* The account's own name says more than its group, and that more than its other groups. */
static const char *vo_of_account(const struct site *site)
{
	FOR_EACH (vo, &site->vos)
		if ((*vo)->users.text && matches(&(*vo)->users, caller_user(site->caller)))
			return (*vo)->name;
	bool needs_groups = false;
	FOR_EACH (vo, &site->vos)
		needs_groups |= (*vo)->groups.text != NULL;
	if (!needs_groups)
		return NULL;
	FOR_EACH (group, caller_groups(site->caller))
		FOR_EACH (vo, &site->vos)
			if (matches(&(*vo)->groups, *group))
				return (*vo)->name;
	return NULL;
}

/* Of two with the same source, the first stays. */
static void offer(struct submitter *submitter, const char *vo, enum identity_source source)
{
	if (vo && source > submitter->source) {
		submitter->vo = vo;
		submitter->source = source;
	}
}

static const char *if_at_least(struct statement statement, enum identity_source least)
{
	return statement.source >= least ? statement.text : NULL;
}

struct submitter submitter_of(const struct site *site, const struct job *job)
{
	const struct identity *proxy = job->identity ? job->identity : &(struct identity){ 0 };
	const struct statements *stated = &job->stated;
	const struct vo *issuer_vo = site_find_issuer(site, stated->token_issuer.text);
	struct submitter submitter = { 0 };
	offer(&submitter, proxy->vo, proxy->is_verified ? IDENTITY_PROXY : IDENTITY_CLAIMED);
	offer(&submitter, issuer_vo ? issuer_vo->name : NULL, stated->token_issuer.source);
	if (submitter.source < IDENTITY_ACCOUNT)
		offer(&submitter, vo_of_account(site), IDENTITY_ACCOUNT);
	offer(&submitter, stated->vo.text, stated->vo.source);
	offer(&submitter, job->claimed_vo.text, IDENTITY_CLAIMED);

	/* With no VO the source is the token's, so that a rule can still tell a claim. */
	if (!submitter.vo)
		submitter.source = stated->token_issuer.text ? stated->token_issuer.source
		                                             : stated->token_subject.source;
	/* A rule that has tested the source must not be shown a forged token beside it. */
	enum identity_source least =
	    submitter.source > IDENTITY_CLAIMED ? IDENTITY_GATEWAY : IDENTITY_CLAIMED;
	submitter.token_issuer = if_at_least(stated->token_issuer, least);
	submitter.token_subject = if_at_least(stated->token_subject, least);
	if (job->token && submitter.token_issuer)
		submitter.token_groups = job->token->groups;
	submitter.subject =
	    proxy->subject ? proxy->subject : if_at_least(stated->subject, IDENTITY_GATEWAY);
	return submitter;
}
