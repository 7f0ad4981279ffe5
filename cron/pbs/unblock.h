/* Holds for a moment the PBS jobs that wait for full nodes, so that those behind them start. */
#pragma once

#include "cron/run.h"

/* Is told "held", "released", "vanished", "would hold" or "would release". */
typedef void unblock_listener(const void *context, const char *event, const char *id);
/* Releases what an earlier run left; then holds the backlog, waits and releases it. */
enum outcome unblock_run(struct cron_run *run, const struct strings *queues,
    unblock_listener *listener, const void *context);
