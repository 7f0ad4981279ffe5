/* Reads a task's sandbox on its agent, where the nodes share no file system with this host. */
#pragma once

#include "backends/backend.h"
#include "backends/mesos/launch.h"

/* Copies the wrapper's result, if it left one there, to the spool. Returns NULL, or what failed. */
const char *sandbox_fetch_result(struct arena *a, const struct site *site,
    const struct record *record, const struct launch *launch, int64_t task);
enum outcome mesos_fetch_outputs(struct arena *a, const struct site *site,
    const struct record *record, int64_t task, struct diags *d);
