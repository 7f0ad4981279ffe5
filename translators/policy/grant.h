/* A plan in the making: rules and profiles change its shape and demand, and limits bound it. */
#pragma once

#include "translators/plan.h"

/* A limit, with the rule that set it last. */
struct limit {
	const struct setting *setting;
	const char *rule;
};

struct grant {
	struct arena *arena;
	struct diags *diags;
	struct plan plan;
	struct shape shape;
	struct demand demand;
	struct label asked_queue;        /* by the job or its submitter */
	bool is_default[RESOURCE_COUNT]; /* so a later rule or a profile may replace it */
	struct limit minima[MEASURE_COUNT];
	struct limit maxima[MEASURE_COUNT];
	struct limit max_cores;
	struct limit max_hosts;
	struct limit max_gpus;
};

/* Works out plan.sizes again, after a change. */
bool grant_resolve(struct grant *g);

/* Applies the rule's defaults and remembers its minima and maxima. */
void grant_take_limits(struct grant *g, const struct rule *rule);
void grant_take_profile(struct grant *g, struct label name);

/* After the last rule: refuses a request above a maximum, and raises one below a minimum. */
void grant_enforce_limits(struct grant *g);
