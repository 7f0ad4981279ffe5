/* A plan as ACCEPT calls, one for each agent, on offers that are made up to fit. */
#pragma once

#include "backends/backend.h"

const struct submission *mesos_render(
    struct arena *a, const struct prepared_job *prepared, struct diags *d);
