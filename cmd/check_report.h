/* What check prints of one job or queue. */
#pragma once

#include "cmd/command.h"
#include "translators/cluster/judgement.h"

/* `subject` is a file, a job id or a queue. */
void check_report(const struct invocation *call, const char *subject,
    const struct judgement *judgement, const struct batch_request *request);
