/* Slurm refuses an array that can never fit a limit in the same words as one that must wait. */
#pragma once

#include "backends/backend.h"

/* For a submission that sbatch has put off, as `refusal` tells. If true, d says why. */
bool slurm_array_never_fits(
    struct arena *a, const struct submit_call *call, const struct diags *refusal, struct diags *d);
