/*
 * Whether what a job needs fits a set of nodes, and every reason why not. It knows no scheduler:
 * a back end first turns the job into a struct queue_fit. In doubt, a job fits, and
 * the doubt is told.
 */
#pragma once

#include "translators/cluster/snapshot.h"

/* A capacity that a back end may give to a fit's nodes: the cores that quotas leave to the job. */
#define UNDER_QUOTAS "(quotas)"

/* From best to worst. */
enum verdict { VERDICT_NOW, VERDICT_LATER, VERDICT_DOWN, VERDICT_NEVER };

enum unit { UNIT_COUNT, UNIT_BYTES, UNIT_SECONDS };

/* Where a number came from. */
struct origin {
	struct span from;
	const char *text; /* "-l mem=2000mb", or "resources_default.mem = 2000mb of queue batch" */
	const char *remedy; /* what the admin can do instead of changing the job; may be NULL */
};

struct need {
	const char *name; /* of a capacity, or of a property if the amount is 0 */
	int64_t amount;
	enum unit unit;
	bool is_booked;   /* pieces that share a node each take their own */
	const char *noun; /* "RAM", or "the property GPU" */
	struct origin origin;
};

struct needs {
	VECTOR_OF(struct need);
};

/* `count` pieces of a job, each of which must lie on one node. */
struct piece_group {
	int64_t count;
	struct needs needs;
};

/* So many tasks, each like a piece of the first group, in any shares on a few nodes. */
struct spread {
	int64_t count;       /* 0 if the job has no such bounds */
	int64_t max_nodes;   /* 0 for any number */
	int64_t max_on_each; /* likewise */
	struct origin origin;
};

struct cause {
	enum verdict verdict;
	const char *text;
	struct origin origin;
	const char *nearest; /* the node that comes closest; may be NULL */
	const char *fix;
	const char *until;     /* of a wait: "14:00", or "other jobs of alice end"; may be NULL */
	int64_t until_epoch_s; /* 0 unless that is a time */
};

struct causes {
	VECTOR_OF(struct cause);
};

/* The job in one queue. */
struct queue_fit {
	const char *place;  /* "queue batch"; NULL where the scheduler has no queues */
	struct nodes nodes; /* as that queue sees them */
	struct {
		VECTOR_OF(struct piece_group);
	} piece_groups;
	bool may_share_nodes;
	const char *piece_noun; /* for pieces that share: "task", "slot" or "chunk" */
	bool wants_idle_nodes;
	int64_t max_nodes; /* that pieces which share may spread over; 0 for any number */
	struct origin layout_origin;
	struct spread spread;
	bool is_fallback;    /* counts only if it does better than the others */
	bool is_destination; /* routing ends here, so among equals it is the one to tell of */
	bool is_barred;      /* to the job's owner, so among equals it is not the one to tell of */
	const char *comment; /* what the scheduler says of the job in this queue; may be NULL */
	const char *quotas_until; /* what ends a wait for UNDER_QUOTAS; may be NULL */

	int64_t wall_s; /* how long the scheduler expects the job to run; 0 for ever */

	struct causes causes;      /* the back end adds those that concern no node */
	enum verdict told_verdict; /* the worst of the causes that were dropped as repeats */
	struct strings doubts;     /* what could not be judged in this queue */
};

const char *verdict_name(enum verdict verdict);
/* "2000 MiB", "01:00:00" or "4" */
const char *format_amount(struct arena *a, int64_t amount, enum unit unit);

struct need need_of_cores(int64_t cores, struct origin origin);
struct need need_of_property(struct arena *a, const char *property, struct origin origin);

/* How many pieces with these needs the node holds, if the job is to do better than `verdict`. */
int64_t fit_room(const struct node *node, const struct needs *needs, enum verdict verdict);

/* Adds the causes that lie in the nodes. */
void fit_to_nodes(struct arena *a, struct queue_fit *fit);
enum verdict fit_verdict(const struct queue_fit *fit);
/* The verdict that `nodes` alone would give. The fit stays as it is. */
enum verdict fit_try_nodes(struct arena *a, const struct queue_fit *fit, struct nodes nodes);
