/* What a job in the queue asks for, from qstat -f. */
#pragma once

#include "backends/backend.h"

enum outcome pbs_read_job(
    struct arena *a, const char *native_id, struct batch_request *request, struct diags *d);
/* Takes the job from the text of qstat -f. */
enum outcome pbs_request_from_listing(struct arena *a, const char *text, const char *native_id,
    struct batch_request *request, struct diags *d);
