/* A job's fits: one for each partition that it names. No I/O. */
#pragma once

#include "backends/backend.h"

void slurm_assess(struct assessment *s);
