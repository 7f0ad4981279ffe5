/* A plan as #SBATCH directives. */
#pragma once

#include "backends/common/commands.h"

const struct submission *slurm_render(
    struct arena *a, const struct prepared_job *prepared, struct diags *d);
