/* Reads a job again from its record and story, as another site file would have read it. */
#pragma once

#include "store/story.h"
#include "translators/policy/policy.h"

/* NULL means that d says why. The site's BLAH hook is not run. */
struct job *replay_job(struct arena *a, const struct site *site, const struct record *record,
    const struct story *story, struct choices *choices, struct diags *d);
