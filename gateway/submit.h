/* Takes a gateway's request through the same policy and back ends as any other job. */
#pragma once

#include "backends/backend.h"
#include "gateway/request.h"

/* What would be submitted. NULL means that d says why. */
const struct submission *gateway_render(
    struct arena *a, const struct site *site, const struct request *request, struct diags *d);

/* At most once for each ClientJobId. NULL means that d says why. */
const struct record *gateway_submit(
    struct arena *a, const struct site *site, const struct request *request, struct diags *d);
