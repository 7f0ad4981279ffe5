/* pbs.dialect against a snapshot. Those of other schedulers have no dialect, and suit any site. */
#pragma once

#include "site/site.h"
#include "translators/cluster/snapshot.h"

/* Unless the site has chosen one. */
void site_adopt_dialect(struct site *site, const struct snapshot *snapshot);
/* False means that d says how they differ. */
bool site_has_dialect_of(const struct site *site, const struct snapshot *snapshot, struct diags *d);
