/* Choosing a job's parallel environment and its slots. */
#pragma once

#include "backends/common/submission.h"

#define WIDTH_MARK "{n}"

struct slots {
	int64_t count;
	int64_t on_each_host; /* 0 where the parallel environment decides */
};

/* Adds the -pe directive, if the job needs one. */
struct slots sge_add_slots(struct submission *s, const struct plan *plan, struct diags *d);
