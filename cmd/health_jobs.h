/* The checks of `health` that need the jobs. */
#pragma once

#include "cmd/health_checks.h"

void health_check_jobs(struct health *h);
