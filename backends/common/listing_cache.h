/*
 * One list of an account's jobs, kept for many questions. With an age, it lies in the account's
 * state_dir, and all its processes and daemons share it. docs/performance.md gives the rules.
 */
#pragma once

#include "backends/common/queries.h"

/* Start with `{ .by_server.arena = a }`. */
struct listing_cache {
	int64_t max_age_s; /* 0 takes a new list, once, and shares it with no other process */
	struct name_set by_server;
};

/*
 * Gives the batch's queries the reports that the list has for them, by the back end's `take_state`.
 * Returns when the list was asked for; or 0, and perhaps a failure in each query.
 */
int64_t listing_cache_answer(
    struct listing_cache *cache, const struct site *site, const struct query_batch *batch);

/* After an order to the scheduler: no list that was begun before now is used again. */
void listing_cache_outdate(struct arena *a, const struct record *record);
