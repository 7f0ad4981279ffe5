/* What a job in the queue asks for, from qstat -j. */
#pragma once

#include "backends/sge/job_request.h"

enum outcome sge_read_job(
    struct arena *a, const char *native_id, struct batch_request *request, struct diags *d);
/* The scheduling info that concerns that queue, or for NULL any of the job's. NULL if none does. */
const char *sge_comment_on(const struct sge_job *job, const char *queue_name);
