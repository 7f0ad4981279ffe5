/* The module that uses libscitokens. Callers use token.h. */
#pragma once

#include "base/module.h"

struct token_module {
	const char *version;
	/* NULL if `issuer` has signed the token and it is valid now; else the library's words. It
	 * fetches the issuer's keys, unless they are in the account's cache. */
	const char *(*find_fault)(struct arena *a, const char *token, const char *issuer);
};

extern const struct token_module token_module MODULE_TABLE;
