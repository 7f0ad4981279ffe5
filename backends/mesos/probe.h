/* A snapshot from the master's /state. */
#pragma once

#include "backends/backend.h"
#include "translators/cluster/request.h"

#define MESOS_GPUS "gpus"

/* What an agent reserves for a role is a capacity of its own, such as "cores@physics". */
enum outcome mesos_probe(
    struct arena *a, const struct site *site, struct snapshot *snapshot, struct diags *d);
