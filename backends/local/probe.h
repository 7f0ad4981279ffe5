/* This machine as a cluster of one node. It starts every job, so there is nothing to assess. */
#pragma once

#include "backends/backend.h"
#include "translators/cluster/request.h"

enum outcome local_probe(
    struct arena *a, const struct site *site, struct snapshot *snapshot, struct diags *d);
