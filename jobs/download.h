/* Fetches one file to this machine with the tools that the nodes use: curl or globus-url-copy. */
#pragma once

#include "site/site.h"

struct download {
	const char *problem;  /* NULL on success */
	const char *contents; /* where no path was given */
	bool is_absent;       /* the server answered that it has no such file */
};

/* With the caller's X509_USER_PROXY, if there is one. */
struct download download_file(
    struct arena *a, const struct site *site, const char *url, const char *path, int64_t timeout_s);
