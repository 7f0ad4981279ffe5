/* Works out hosts, cores, times and memory from what a job wrote. */
#pragma once

#include "site/site.h"
#include "translators/job.h"

struct amount amount_of(int64_t value, struct span from, const char *how);
/* Unset if the key is. */
struct amount amount_from_setting(const struct setting *setting, const char *how);

/* False means that d says which attributes contradict each other. */
bool sizes_resolve(struct arena *a, const struct shape *shape, const struct demand *demand,
    struct sizes *sizes, struct diags *d);
