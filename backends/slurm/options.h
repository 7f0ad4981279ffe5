/* The ways to spell an option of sbatch: -p long, -plong, --part=long. */
#pragma once

#include "backends/common/directive_options.h"

/* An option that cebatch neither writes nor checks keeps its spelling. */
option_reader slurm_read_options;
