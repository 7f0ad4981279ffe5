/* What a job in the queue asks for, from qstat -f. */
#pragma once

#include "backends/backend.h"

enum outcome pbs_read_job(
    struct arena *a, const char *native_id, struct batch_request *request, struct diags *d);
/* Takes the job from the text of qstat -f. */
enum outcome pbs_request_from_listing(struct arena *a, const char *text, const char *native_id,
    struct batch_request *request, struct diags *d);
/* What Maui defers, holds or blocks. It asks showq once, and checkjob about a few jobs. */
void pbs_explain_waits(struct arena *a, const struct site *site, struct config *waits);
