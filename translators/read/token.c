#include "translators/read/token.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>
#include <time.h>

#include "base/files.h"
#include "base/units.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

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

const struct token *token_read(struct arena *a, const char *path, struct diags *d)
{
	size_t length;
	const char *text = file_read(a, path, TOKEN_MAX_BYTES, &length);
	if (!text) {
		/* The name is left out, as it may be the token itself. */
		diag_error(
		    d, NOWHERE, "bad-token", "cannot read the token's file: %s", strerror(errno));
		return NULL;
	}
	bool has_nul = strlen(text) != length;
	text = string_trim(
	    a, text + (string_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
	if (has_nul || !is_well_formed(text)) {
		diag_error(d, NOWHERE, "bad-token",
		    "%s must hold one bearer token, and nothing else", path);
		return NULL;
	}

	const char *dot = strchr(text, '.');
	json_t *claims = dot ? json_loads(decode(a, dot + 1), 0, NULL) : NULL;
	struct token *token = ARENA_NEW(a, struct token);
	*token = (struct token){ arena_printf(a, "%s\n", text), claim(a, claims, "iss"),
		claim(a, claims, "sub") };
	const json_t *end = json_object_get(claims, "exp");
	double age_s = json_is_number(end) ? (double)time(NULL) - json_number_value(end) : -1;
	json_decref(claims);
	if (age_s >= 0)
		diag_error(d, NOWHERE, "token-expired", "the token %s expired %s ago", path,
		    format_duration(a, age_s < INT32_MAX ? (int64_t)age_s : INT32_MAX));
	return token;
}
