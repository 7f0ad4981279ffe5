/* Answers from a list that may be some seconds old: only that a job still waits or runs. */
#pragma once

#include "jobs/evidence.h"

/* Fills in the queries that their `listings` can answer, and marks them `is_answered`. */
void recent_answer(struct arena *a, const struct site *site, const struct backend *backend,
    const struct evidence_list *list);
