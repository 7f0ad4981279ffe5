/* The module that uses OpenSSL and libvomsapi. Callers use proxy.h. */
#pragma once

#include "base/module.h"
#include "translators/job.h"

struct proxy_module {
	const char *version;
	const struct identity *(*read)(struct arena *a, const char *path, const char *cert_dir,
	    const char *voms_dir, struct diags *d);
};

extern const struct proxy_module proxy_module MODULE_TABLE;
