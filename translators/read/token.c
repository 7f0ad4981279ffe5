#include "translators/read/token.h"

#include <string.h>
#include <time.h>

#include "base/json_path.h"
#include "base/units.h"
#include "translators/read/token_module.h"

/* RFC 6750's b64token. */
static bool is_well_formed(const char *text)
{
	size_t length = strspn(text, LETTERS DIGITS "-._~+/");
	return length && !text[length + strspn(text + length, "=")];
}

/* Up to the first byte that is no base64url. */
static const char *decode(struct arena *a, const char *encoded)
{
	static const char digits[] =
	    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
	struct text decoded = { .arena = a };
	unsigned bits = 0, bit_count = 0;
	for (const char *digit; *encoded && (digit = strchr(digits, *encoded)); encoded++) {
		bits = (bits << 6 | (unsigned)(digit - digits)) & 0xffff;
		bit_count += 6;
		if (bit_count >= 8) {
			bit_count -= 8;
			text_add_char(&decoded, (char)(bits >> bit_count));
		}
	}
	return text_string(&decoded);
}

static const char *claim(struct arena *a, const json_t *claims, const char *name)
{
	const char *value = json_string_value(json_object_get(claims, name));
	return value ? arena_strdup(a, value) : NULL;
}

/* A claim that is one text or a list of them. */
static struct strings claim_list(struct arena *a, const json_t *claims, const char *name)
{
	struct strings all = { 0 };
	if (claim(a, claims, name))
		strings_add(a, &all, claim(a, claims, name));
	JSON_FOR_EACH (item, json_object_get(claims, name))
		strings_add(a, &all, arena_strdup(a, json_text_at(item, "")));
	return all;
}

struct token *token_parse(
    struct arena *a, const char *text, size_t length, const char *name, struct diags *d)
{
	bool has_nul = strlen(text) != length;
	text = string_trim(
	    a, text + (string_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
	if (length > TOKEN_MAX_BYTES || has_nul || !is_well_formed(text)) {
		diag_error(d, NOWHERE, "bad-token",
		    "%s must hold one bearer token of at most %d KiB, and nothing else", name,
		    TOKEN_MAX_BYTES / KIB_BYTES);
		return NULL;
	}

	/* Of a claim that is there twice, the library might verify one while rules see the other.
	 */
	const char *dot = strchr(text, '.');
	json_t *claims = dot ? json_loads(decode(a, dot + 1), JSON_REJECT_DUPLICATES, NULL) : NULL;
	const json_t *end = json_object_get(claims, "exp");
	double end_s = json_is_number(end) ? json_number_value(end) : UINT32_MAX;
	struct token token = { .secret = text,
		.name = name,
		.issuer = claim(a, claims, "iss"),
		.subject = claim(a, claims, "sub"),
		.groups = claim_list(a, claims, "wlcg.groups"),
		.audiences = claim_list(a, claims, "aud"),
		.expires_epoch_s = end_s < 0 ? 0
		    : end_s < UINT32_MAX     ? (int64_t)end_s
		                             : UINT32_MAX };
	json_decref(claims);
	return arena_copy(a, &token, sizeof token);
}

/* An audience is a host, or a URI that starts with one. */
static bool is_token_host(struct arena *a, const struct site *site, const char *audience)
{
	const char *slashes = strstr(audience, "://");
	const char *start = slashes ? slashes + strlen("://") : audience;
	const char *host = arena_strndup(a, start, strcspn(start, ":/"));
	FOR_EACH (listed, &site->site_token_hosts.words)
		if (strcasecmp(host, arena_strndup(a, *listed, strcspn(*listed, ":"))) == 0)
			return true;
	return false;
}

/* Any service that was once shown a token could bring it here. */
static bool is_meant_for_site(struct arena *a, const struct site *site, const struct token *token)
{
	FOR_EACH (audience, &token->audiences)
		if (string_is_one_of(*audience, "https://wlcg.cern.ch/jwt/v1/any ANY") ||
		    is_token_host(a, site, *audience))
			return true;
	return !token->audiences.count;
}

/* The library says only in words whether the token or the way to its issuer is at fault. */
static bool blames_token(const char *fault)
{
	static const char *const signs[] = { "token", "signature", "claim", "key id", "invalid",
		"base64", "bad_cast", "wrong algorithm" };
	for (size_t i = 0; i < COUNT_OF(signs); i++)
		if (strcasestr(fault, signs[i]))
			return true;
	return false;
}

static enum outcome verify(
    struct arena *a, const struct site *site, struct token *token, struct diags *d)
{
	if (!site_find_issuer(site, token->issuer)) {
		diag_error(d, NOWHERE, "token-issuer", "the token in %s is from %s", token->name,
		    token->issuer ? arena_printf(a, "%s, which this site does not list",
		                        string_excerpt(a, token->issuer))
		                  : "no issuer that can be read");
		diag_hint(
		    d, "a site lists issuers in its [vo] sections, exactly as tokens name them");
		return OUTCOME_REFUSED;
	}
	const char *fault = MODULE(token)->find_fault(a, token->secret, token->issuer);
	if (fault && blames_token(fault)) {
		diag_error(d, NOWHERE, "bad-token", "the token in %s is not valid: %s", token->name,
		    fault);
		return OUTCOME_REFUSED;
	}
	if (fault) {
		diag_error(d, NOWHERE, "token-unchecked",
		    "the token in %s cannot be verified, since %s gave no keys: %s", token->name,
		    token->issuer, fault);
		return OUTCOME_TRY_LATER;
	}
	token->is_verified = is_meant_for_site(a, site, token);
	if (!token->is_verified)
		diag_warning(d, NOWHERE, "token-audience",
		    "the token in %s is meant for %s, which is not in site.token_hosts; the job "
		    "gets "
		    "it, but rules take it for a claim",
		    token->name, string_excerpt(a, token->audiences.items[0]));
	return OUTCOME_OK;
}

enum outcome token_check(
    struct arena *a, const struct site *site, struct token *token, struct diags *d)
{
	int64_t age_s = time(NULL) - token->expires_epoch_s;
	if (age_s >= 0) {
		diag_error(d, NOWHERE, "token-expired", "the token in %s expired %s ago",
		    token->name, format_duration(a, age_s));
		return OUTCOME_REFUSED;
	}
	return site_lists_issuers(site) ? verify(a, site, token, d) : OUTCOME_OK;
}
