/* BLAH's job registry, from which its notifier tells CREAM how jobs stand. */
#pragma once

#include "gateway/jobs.h"

/* Once for each job. The job is in whatever happens here, so a failure is only a warning. */
void registry_add(struct arena *a, const struct site *site, const struct record *record,
    const char *client_id, const char *subject, struct diags *d);

/* Returns NULL, or what went wrong. */
const char *registry_set_status(
    struct arena *a, const struct site *site, const struct record *record, enum blah_status status);
/* NULL, or why BLAH's program for the registry cannot be started. */
const char *registry_find_fault(struct arena *a, const struct site *site);
