/* With no scheduler the directives are comments, and the wrapper enforces the limits. */
#pragma once

#include "backends/backend.h"

/* In the job's directory; the script does not start while it exists. */
#define LOCAL_HOLD_FILE "held"

const struct submission *local_render(
    struct arena *a, const struct prepared_job *prepared, struct diags *d);
