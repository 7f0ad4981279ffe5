/* A snapshot from qconf, with the states of queue instances from qstat. Needs libxml2. */
#pragma once

#include "backends/backend.h"

enum outcome sge_probe(
    struct arena *a, const struct site *site, struct snapshot *snapshot, struct diags *d);
