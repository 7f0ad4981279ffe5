/*
 * What a scheduler is asked for, in its own words. It is read from the directives, not from the
 * plan, so that a site's raw directives count, and so that anyone's queued job can be judged alike.
 */
#pragma once

#include "translators/cluster/fit.h"
#include "translators/plan.h"

/* An option such as "-pe" or "--mem", or one resource of a -l list such as "h_rt". */
struct scheduler_option {
	const char *name;
	const char *value;
	struct origin origin;
};

struct scheduler_options {
	VECTOR_OF(struct scheduler_option);
};

struct batch_request {
	const struct site *site;
	const struct plan *plan; /* NULL unless cebatch translated the job */
	struct scheduler_options options;
	bool is_queued;          /* so the scheduler has admitted it and filled in its defaults */
	bool is_only_defaults;   /* asks for nothing, to try a queue: how jobs get into it is no
	                            matter */
	bool has_started;        /* or has even ended */
	const char *held_reason; /* what keeps a queued job back, whatever the nodes have */
	const char *comment;     /* the scheduler's own account of why it waits */
};

/* What a back end makes of a request. */
struct assessment {
	struct arena *arena;
	const struct snapshot *snapshot;
	const struct batch_request *request;
	struct {
		VECTOR_OF(struct queue_fit *);
	} fits;
	struct strings doubts; /* what could not be judged */
};

/* A scheduler's own part: applies defaults, routing and maxima, and adds a fit for each queue. */
typedef void assessor(struct assessment *s);

void request_add(struct arena *a, struct batch_request *request, const char *name,
    const char *value, struct origin origin);

/* The last one with any of the blank-separated names; or NULL. */
const struct scheduler_option *request_find(const struct batch_request *request, const char *names);
/* Its value as a number that is at least 1, or `fallback`. */
int64_t option_count(const struct scheduler_option *option, int64_t fallback);

void assessment_doubt(struct assessment *s, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* `place` is "queue batch", say. */
struct queue_fit *assessment_add_fit(struct assessment *s, const char *place);
void fit_add_cause(struct assessment *s, struct queue_fit *fit, enum verdict verdict,
    struct origin origin, const char *fix, const char *format, ...)
    __attribute__((format(printf, 6, 7)));
/* A fit that fails because it names none of `known`. `kind` is "queue", say. */
void assessment_add_unknown(struct assessment *s, struct queue_fit *fit, const char *kind,
    const char *name, struct origin origin, const struct configs *known);
/* Adds a cause if the job is an array of more tasks than the setting, less `spare`, allows. */
void fit_check_array(
    struct assessment *s, struct queue_fit *fit, const char *setting, int64_t spare);

/* "did you mean x?" or "the cluster has: x, y". */
const char *configs_suggest(struct arena *a, const struct configs *known, const char *name);
/* Never overflows: the product stops at CAPACITY_UNBOUNDED. */
int64_t amount_times(int64_t amount, int64_t times);
