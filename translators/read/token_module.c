#include "translators/read/token_module.h"

#include <scitokens/scitokens.h>
#include <stdlib.h>

static const char *find_fault(struct arena *a, const char *token, const char *issuer)
{
	SciToken verified = NULL;
	char *words = NULL;
	if (scitoken_deserialize(token, &verified, (const char *[]){ issuer, NULL }, &words) == 0) {
		scitoken_destroy(verified);
		return NULL;
	}
	const char *fault = arena_strdup(a, words ? words : "no reason was given");
	free(words);
	return fault;
}

const struct token_module token_module = { CEBATCH_VERSION, find_fault };
