#include "gateway/statements.h"

#include <strings.h>

#include "gateway/accounting.h"

/* HTCondor-CE's router puts orig_ before the names of the job that it routes. */
static const struct attribute {
	const char *name;
	size_t offset;
} attributes[] = {
	{ "VirtualOrganisation", offsetof(struct statements, vo) },
	{ "x509UserProxyVOName", offsetof(struct statements, vo) },
	{ "x509UserProxySubject", offsetof(struct statements, subject) },
	{ "orig_AuthTokenIssuer", offsetof(struct statements, token_issuer) },
	{ "AuthTokenIssuer", offsetof(struct statements, token_issuer) },
	{ "orig_AuthTokenSubject", offsetof(struct statements, token_subject) },
	{ "AuthTokenSubject", offsetof(struct statements, token_subject) },
};

static enum identity_source source_of(const struct site *site, const char *name)
{
	FOR_EACH (trusted, &site->gateway_trusted_attributes.words)
		if (strcasecmp(*trusted, name) == 0)
			return IDENTITY_GATEWAY;
	return IDENTITY_CLAIMED;
}

struct strings statements_read_fqans(const struct attribute_reader *r)
{
	struct attribute_reader quiet = *r;
	quiet.diags = &(struct diags){ .arena = r->arena };
	const char *all = attribute_text(&quiet, "x509UserProxyFQAN").text;
	if (!all)
		return (struct strings){ 0 };
	return accounting_split_fqans(
	    r->arena, all, attribute_text(&quiet, "x509UserProxySubject").text);
}

static struct statement vo_of_first_fqan(const struct attribute_reader *r)
{
	struct strings fqans = statements_read_fqans(r);
	struct strings parts = strings_split(r->arena, fqans.count ? fqans.items[0] : "", "/");
	if (!parts.count || strchr(parts.items[0], '='))
		return (struct statement){ 0 };
	return (struct statement){ parts.items[0], IDENTITY_CLAIMED };
}

struct statements statements_read(const struct attribute_reader *r)
{
	struct statements all = { 0 };
	for (size_t i = 0; i < COUNT_OF(attributes); i++) {
		const char *name = attributes[i].name;
		struct statement *kept = (struct statement *)((char *)&all + attributes[i].offset);
		struct statement found = { attribute_text(r, name).text, source_of(r->site, name) };
		if (found.text && found.source > kept->source)
			*kept = found;
	}
	if (!all.vo.text)
		all.vo = vo_of_first_fqan(r);
	return all;
}

bool is_statement_attribute(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(attributes); i++)
		if (strcasecmp(attributes[i].name, name) == 0)
			return true;
	return false;
}
