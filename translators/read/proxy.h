/* Reads an X.509 proxy. */
#pragma once

#include "site/site.h"
#include "translators/job.h"

/* NULL means that d says why the file is no proxy. An expired one is returned; policy refuses it.
 */
const struct identity *proxy_read(
    struct arena *a, const struct site *site, const char *path, struct diags *d);
