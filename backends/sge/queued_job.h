/* What a job in the queue asks for, from qstat -j. */
#pragma once

#include "backends/backend.h"

enum outcome sge_read_job(
    struct arena *a, const char *native_id, struct batch_request *request, struct diags *d);
