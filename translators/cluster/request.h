/*
 * What a scheduler is asked for, in its own words. It is read from the directives, not from the
 * plan, so that a site's raw directives count, and so that anyone's queued job can be judged alike.
 */
#pragma once

#include "translators/cluster/fit.h"
#include "translators/cluster/owner.h"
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
	bool is_queued;        /* so the scheduler has admitted it and filled in its defaults */
	bool is_only_defaults; /* asks for nothing, to try a queue: how jobs get into it is no
	                          matter */
	struct owner owner;

	/* Of a queued job. */
	bool has_started; /* or has even ended */
	int64_t waited_s;
	const char *comment; /* the scheduler's own account of why it waits */
	struct strings
	    remarks;           /* instead, where it has one for each queue: see queue_fit.comment */
	struct causes said;    /* what that account, or the job's state, comes to */
	struct cause at_least; /* likewise, but told only if no cause as grave is found */
	struct strings doubts; /* what could not be asked */
	bool is_planned;       /* the scheduler has set a time for it, so it does fit */
	const char *given_up;  /* the scheduler has found no nodes for it, in these words */
};

/* What a back end makes of a request. */
struct assessment {
	struct arena *arena;
	const struct snapshot *snapshot;
	const struct batch_request *request;
	struct {
		VECTOR_OF(struct queue_fit *);
	} fits;
	struct strings doubts; /* what could not be judged, in any queue */
	int64_t cycle_s;       /* a job that has waited longer has been passed over */
};

/* A scheduler's own part: applies defaults, routing and maxima, and adds a fit for each queue. */
typedef void assessor(struct assessment *s);

void request_add(struct arena *a, struct batch_request *request, const char *name,
    const char *value, struct origin origin);

/* Adds a cause that the scheduler itself gives. The result lasts until the next is added. */
struct cause *request_add_said(struct arena *a, struct batch_request *request, enum verdict verdict,
    const char *fix, const char *text);

void request_add_hold(struct arena *a, struct batch_request *request);

/* The last one with any of the blank-separated names; or NULL. */
const struct scheduler_option *request_find(const struct batch_request *request, const char *names);
/* Its value as a number that is at least 1, or `fallback`. */
int64_t option_count(const struct scheduler_option *option, int64_t fallback);

void assessment_doubt(struct assessment *s, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* `place` is "queue batch", say. */
struct queue_fit *assessment_add_fit(struct assessment *s, const char *place);
/* Another way to run the job, which starts out like `fit`. */
struct queue_fit *assessment_copy_fit(struct assessment *s, const struct queue_fit *fit);
void fit_doubt(struct assessment *s, struct queue_fit *fit, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* A doubt for each option of the request that is among the blank-separated names. */
void assessment_doubt_options(
    struct assessment *s, const struct batch_request *request, const char *names);
/* The result lasts until the next is added. */
struct cause *fit_add_cause(struct assessment *s, struct queue_fit *fit, enum verdict verdict,
    struct origin origin, const char *fix, const char *format, ...)
    __attribute__((format(printf, 6, 7)));
/* A fit that fails because it names none of `known`. `kind` is "queue", say. */
void assessment_add_unknown(struct assessment *s, struct queue_fit *fit, const char *kind,
    const char *name, struct origin origin, const struct configs *known);
/* Adds a cause if the job is an array of more tasks than the setting, less `spare`, allows. */
void fit_check_array(
    struct assessment *s, struct queue_fit *fit, const char *setting, int64_t spare);

/* A cap on what a user, a group or an account may have at one time. */
struct quota {
	const char *text;  /* "MaxJobs=4 of account atlas" */
	const char *fix;   /* how to raise it */
	const char *whose; /* "alice" or "account atlas"; NULL if it is everyone's */
	const char *noun;  /* "core" */
	int64_t most;
	int64_t used;
	bool is_amount; /* "2 of gpu", not "2 cores" */
	enum unit unit;
};

/* Adds a cause, never or not now, unless the quota has room for `asked`. */
void fit_check_quota(
    struct assessment *s, struct queue_fit *fit, const struct quota *quota, int64_t asked);
/* How many tasks the job has: 1 unless it is an array that is yet to be submitted. */
int64_t request_task_count(const struct batch_request *request);

/* Sets when a wait ends. `now_epoch_s` decides whether the date is told. */
void cause_set_until(struct arena *a, struct cause *cause, int64_t epoch_s, int64_t now_epoch_s);
/* "14:00", or "2026-12-30 14:00" on another day than now. */
const char *format_moment(struct arena *a, int64_t epoch_s, int64_t now_epoch_s);
/* Whether the word is one of a list with blanks or commas. */
bool word_is_among(const char *word, const char *list);

/* "did you mean x?" or "the cluster has: x, y". */
const char *configs_suggest(struct arena *a, const struct configs *known, const char *name);
/* Never overflows: the product stops at CAPACITY_UNBOUNDED. */
int64_t amount_times(int64_t amount, int64_t times);
