/* From CpuNumber, SMPGranularity, HostNumber and WholeNodes to hosts and cores. */
#pragma once

#include "translators/job.h"

bool layout_resolve(
    struct arena *a, const struct shape *shape, struct layout *layout, struct diags *d);
