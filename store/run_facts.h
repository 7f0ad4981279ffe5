/* When a job ran and what it used, from what its wrapper left in the spool. */
#pragma once

#include "store/record.h"

/* The earliest start among the tasks; 0 if the spool shows none. */
int64_t run_facts_first_start(struct arena *a, const struct record *record);
/* For a job that has ended. It also fills in the record's queue, if only the node knew it. */
void run_facts_complete(struct arena *a, struct record *record);
