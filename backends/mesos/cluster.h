/*
 * The part of Mesos and Marathon in probe, check and init. The contracts are in backend.h.
 * What an agent reserves for a role is a capacity of its own, such as "cores@physics".
 */
#pragma once

#include "backends/backend.h"
#include "translators/cluster/request.h"

#define MESOS_GPUS "gpus"

enum outcome mesos_probe(
    struct arena *a, const struct site *site, struct snapshot *snapshot, struct diags *d);
void mesos_assess(struct assessment *s);
void mesos_draft(struct text *out, const struct site *site, const struct snapshot *snapshot);
