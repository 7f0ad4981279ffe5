/* What would change or break if this site's gateway used cebatch in place of BLAH. */
#pragma once

#include "site/site.h"

struct gateway_audit {
	struct arena *arena;
	const struct site *site;      /* with blah.config taken in */
	const struct strings *worker; /* the command that sudo mode runs */
	const char *account;          /* that the gateway runs as; NULL if nobody said */
	struct diags *findings;       /* an error means that a job would fail */
};

/* It submits nothing, but runs the site's hook, and the worker with no request. */
void gateway_audit(const struct gateway_audit *audit);
