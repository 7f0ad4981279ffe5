/* A plan as #PBS directives. Each dialect accepts much of the other's syntax and misreads it. */
#pragma once

#include "backends/common/commands.h"

const struct submission *pbs_render(
    struct arena *a, const struct prepared_job *prepared, struct diags *d);
