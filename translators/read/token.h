/* Reads a bearer token for storage, and verifies it where the site lists issuers. */
#pragma once

#include "base/outcome.h"
#include "site/site.h"
#include "translators/job.h"

enum { TOKEN_MAX_BYTES = 64 * 1024 };

/* Verifies nothing. NULL means that d says why `text` is no token. `name` is for messages. */
struct token *token_parse(
    struct arena *a, const char *text, size_t length, const char *name, struct diags *d);

/* Refuses a token that has expired, or that none of the site's issuers stands behind. */
enum outcome token_check(
    struct arena *a, const struct site *site, struct token *token, struct diags *d);
