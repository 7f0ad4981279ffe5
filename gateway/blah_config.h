/* Takes from BLAH's blah.config what the site file leaves unsaid. */
#pragma once

#include "site/site.h"

/* A copy of the site with those keys filled in. NULL means that d says why. */
const struct site *blah_config_apply(struct arena *a, const struct site *site, struct diags *d);
/* The same, but it goes on after errors. */
const struct site *blah_config_take(struct arena *a, const struct site *site, struct diags *d);
/* NULL if there is none. */
const char *blah_config_path(struct arena *a, const struct site *site);
/* That file, then those in the directory of its name with .d added. */
struct strings blah_config_paths(struct arena *a, const struct site *site);
/* The names in gateway.batch_systems, or else the site's back end. */
struct strings blah_config_batch_systems(struct arena *a, const struct site *site);
/* Where BLAH has its scripts if blah.config does not say. */
const char *blah_config_usual_libexec(struct arena *a);
