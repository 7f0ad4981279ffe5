/* Mesos has no directives and no queues, so the plan itself is fitted to the agents. No I/O. */
#pragma once

#include "backends/backend.h"
#include "translators/cluster/request.h"

void mesos_assess(struct assessment *s);
void mesos_draft(struct text *out, const struct site *site, const struct snapshot *snapshot);
