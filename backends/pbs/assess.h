/* Follows a job through routing, maxima and defaults to the queue where it would wait. No I/O. */
#pragma once

#include "backends/backend.h"

void pbs_assess(struct assessment *s);
/* The queue's `attribute`, else the server's; NULL if neither has it. */
const struct scheduler_option *pbs_inherited(
    const struct assessment *s, const struct config *queue, const char *attribute);
