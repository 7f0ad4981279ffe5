/* Rules that depend on a verified proxy must not lapse because nothing can be verified. */
#pragma once

#include "site/site.h"

/* The first rule that reads what verifying a proxy decides; or NULL. */
const struct rule *trust_first_rule(struct arena *a, const struct site *site);
/* False, with errors, if cert_dir or voms_dir cannot be read. Without a rule, only those that are
 * set count. */
bool trust_check_directories(const struct site *site, const struct rule *rule, struct diags *d);
