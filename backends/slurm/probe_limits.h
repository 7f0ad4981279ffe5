/*
 * The part of a snapshot that says who may run what. An association or a QOS is a config of
 * snapshot->limits. It has an entry such as "MaxJobs" or "GrpTRES=cpu" for each limit that is set,
 * and "used GrpTRES=cpu" or "used MaxJobsPU 1001" for what is in use, by a user's id or an account.
 */
#pragma once

#include "backends/backend.h"

/* "association atlas/alice/", where the user and the partition may be "". */
const char *slurm_association_name(
    struct arena *a, const char *account, const char *user, const char *partition);
/* Whether AccountingStorageEnforce has that word, or one that implies it. */
bool slurm_enforces(const struct snapshot *snapshot, const char *what);

/* The snapshot must have its settings and nodes. What cannot be read becomes `unjudged`. */
void slurm_probe_limits(struct arena *a, const struct site *site, struct snapshot *snapshot);
