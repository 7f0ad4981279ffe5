/* Reads a bearer token for storage. The storage judges it: nothing here is verified. */
#pragma once

#include "base/diag.h"

enum { TOKEN_MAX_BYTES = 64 * 1024 };

struct token {
	const char *line;   /* the secret and a line break; for the job's private copy only */
	const char *issuer; /* these two are NULL unless it is a JWT that has them */
	const char *subject;
};

/* NULL means that d says why the file holds no token. An expired one comes with an error. */
const struct token *token_read(struct arena *a, const char *path, struct diags *d);
