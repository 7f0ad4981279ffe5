/* Whether holding some jobs would let others start, by the word of Maui where it schedules. */
#pragma once

#include "cron/run.h"

struct stall {
	struct strings blocker_ids; /* they wait for a special class of nodes */
	struct strings victim_ids;  /* they would fit free nodes */
};

/* Adds the blockers that are worth holding. None of them has a reservation. */
enum outcome stall_confirm(
    const struct cron_run *run, const struct stall *stall, struct strings *ids);
