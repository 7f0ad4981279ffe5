/* From what a job asks for to what the site grants: back end, rules, profiles and their limits. */
#pragma once

#include "translators/plan.h"

/* What the caller decides for the job. Each may be absent. */
struct choices {
	const char *backend; /* overrides the job's BatchSystem */
	struct label queue;
	struct label profile;
	bool (*has_gpu_types)(const char *backend); /* whether it can ask for a model by itself */
};

/* NULL means that d says why the job is refused. */
const struct plan *policy_apply(struct arena *a, const struct site *site, const struct job *job,
    const struct choices *choices, struct diags *d);
