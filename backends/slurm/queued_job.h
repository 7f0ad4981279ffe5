/* What a job in the queue asks for, from scontrol show job. */
#pragma once

#include "backends/backend.h"

enum outcome slurm_read_job(
    struct arena *a, const char *native_id, struct batch_request *request, struct diags *d);
