/* Mistakes in rules, found when the site file is read and not when a job first meets them. */
#pragma once

#include "site/site.h"

/*
 * Reads a site as site_read does, and reports rules that could never work, such as a condition on a
 * field that does not exist. NULL means that d says why.
 */
struct site *policy_load_site(
    struct arena *a, const struct source *file, const struct strings *overrides, struct diags *d);
/* The second half of that. */
void policy_check_rules(struct arena *a, const struct site *site, struct diags *d);
