/* The times of an account's latest refused submissions, for `health` to count. */
#pragma once

#include "store/store.h"

/* A failure is not reported: the log has the refusal. */
void refusals_add(struct arena *a, const struct store *store);
int64_t refusals_count(struct arena *a, const struct store *store, int64_t since_epoch_s);
