/* The whole way from a job to what is handed over. JDL, gateways and `run` all come through here.
 */
#pragma once

#include "backends/backend.h"
#include "translators/policy/policy.h"

/*
 * Applies the site's policy, finds the inputs and renders. The caller fills in the first part of
 * `prepared`; without a store it is the caller's. Nothing is changed, so a dry run is this and no
 * more.
 */
enum outcome translate_job(struct arena *a, const struct site *site, const struct job *job,
    const struct choices *choices, struct prepared_job *prepared,
    const struct submission **submission, struct diags *d);
