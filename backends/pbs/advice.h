/* The [pbs] section against the cluster: what is wrong with one, and a draft of one. No I/O. */
#pragma once

#include "backends/backend.h"

/* False means that d says how pbs.dialect differs from the server's. */
bool pbs_dialect_matches(const struct site *site, const struct snapshot *snapshot, struct diags *d);
void pbs_audit(const struct audit *audit);
void pbs_draft(struct text *out, const struct site *site, const struct snapshot *snapshot);
