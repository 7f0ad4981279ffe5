/* A job's fits: one for each parallel environment and queue that it may use. No I/O. */
#pragma once

#include "backends/backend.h"

void sge_assess(struct assessment *s);
