/* Where bearer tokens lie: in a named file, where WLCG's discovery looks, and with a job. */
#pragma once

#include "translators/read/token.h"

/* Verifies nothing. NULL means that d says why the file holds no token. */
struct token *token_read(struct arena *a, const char *path, struct diags *d);

/* Reads and checks the token in `path`. If that is NULL and the site lists issuers it looks for
 * one, and a bad one is only a warning. `token` is left NULL unless there is a good one. */
enum outcome token_of_caller(struct arena *a, const struct site *site, const char *path,
    const struct token **token, struct diags *d);

/* Writes or replaces a job's private copy. */
bool token_store(struct arena *a, const struct token *token, const char *job_dir);
