/* Tells the waiting jobs whose class of nodes is full from those that could start. */
#pragma once

#include "cron/run.h"

/* The jobs to hold, in `queues` unless that is empty; none unless others could use free cores. */
enum outcome backlog_find(
    const struct cron_run *run, const struct strings *queues, struct strings *ids);
