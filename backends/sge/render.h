/* A plan as qsub directives. */
#pragma once

#include "backends/common/commands.h"

const struct submission *sge_render(
    struct arena *a, const struct prepared_job *prepared, struct diags *d);
