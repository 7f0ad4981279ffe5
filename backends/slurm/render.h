/* A plan as #SBATCH directives. */
#pragma once

#include "backends/common/commands.h"

/* Since 23.02 a node creates the directory of a job's log, so only this in it shows the real spool.
 */
#define SLURM_SPOOL_MARK "submitted"

const struct submission *slurm_render(
    struct arena *a, const struct prepared_job *prepared, struct diags *d);
