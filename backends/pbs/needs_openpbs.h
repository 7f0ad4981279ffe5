/* What select= and place= need of the nodes. No I/O. */
#pragma once

#include "backends/backend.h"
#include "backends/pbs/needs.h"

void openpbs_add_needs(const struct pbs_job *job, struct queue_fit *fit);
/* Whether OpenPBS's scheduler is known to match that resource against the nodes. */
bool openpbs_schedules(struct arena *a, const struct snapshot *snapshot, const char *resource);
