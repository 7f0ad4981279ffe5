/* check --config --live: sends a short job to each queue, and tells what it saw. */
#pragma once

#include "backends/backend.h"

void check_live(struct arena *a, const struct site *site, const struct snapshot *snapshot,
    struct diags *findings);
