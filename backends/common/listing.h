/* A scheduler's list of jobs. Each scheduler has one function that gets it and checks the reply. */
#pragma once

#include "base/child.h"
#include "site/site.h"
#include "translators/cluster/snapshot.h"

/* What the list does not show is "" or 0. */
struct listed_job {
	const char *id;     /* as the scheduler prints it: "303[1].ce01" */
	const char *number; /* "303" */
	const char *task;   /* its number in an array, where `id` lacks it; or a range */
	const char *state;  /* in the scheduler's own letters */
	const char *reason; /* the scheduler's own account of why it waits, or how it ended */
	const char *owner;
	const char *group;
	const char *name;
	const char *tag; /* the one that cebatch gave it */
	const char *queue;
	const char *host; /* the first */
	int64_t cores;
	int64_t restart_count;
	int64_t submitted_epoch_s;
	int64_t queued_epoch_s; /* when it entered its present queue */
	int64_t started_epoch_s;
	double used_wall_s;
	double used_cpu_s;
	bool has_used_cpu;
	bool is_untagged;        /* the list has the field for a tag, and nothing at all is in it */
	struct config resources; /* that it requests */
	struct config attributes; /* all that was listed, under the scheduler's own names */
};

/* Every scheduler knows the first four. */
enum listing_kind {
	LIST_STATES,       /* the jobs in `ids`, and perhaps others; with no ids, the account's */
	LIST_TAGS,         /* at least this account's jobs, with their tags */
	LIST_RUNNING,      /* everyone's running jobs, with what they have used */
	LIST_WAITING,      /* everyone's waiting jobs, with their cores, and perhaps other jobs */
	LIST_ENDED,        /* PBS and Slurm: `ids`, from the scheduler's history */
	LIST_REQUESTS,     /* PBS and Grid Engine: everyone's jobs, with what they request */
	LIST_DETAILS,      /* PBS and Grid Engine: all that is known of `ids` */
	LIST_HIDDEN,       /* PBS and Grid Engine: the states of `ids` that LIST_STATES may miss */
	LIST_RESERVATIONS, /* Grid Engine: whether `ids` have -R y */
};

struct listing {
	const struct site *site;
	enum listing_kind kind;
	struct strings ids;
	const char *place;         /* the cluster or server; NULL for the default one */
	bool is_of_other_accounts; /* some of `ids` may be */
	bool has_arrays;           /* among `ids`, so the state of each task is needed */
	int64_t deadline_ms;       /* on the monotonic clock; 0 leaves it to site.timeout_seconds */
	/* The job and its strings live only during the call, so a long list needs no memory. */
	void (*take)(void *context, const struct listed_job *job);
	void *context;
};

/*
 * False if the command failed or printed no list: then reply->words says why, and the jobs that
 * were taken are not all. A job that the scheduler does not know is no failure.
 */
typedef bool job_lister(struct arena *a, const struct listing *listing, struct child_result *reply);

/* For the schedulers' listers. */

/* A job with these attributes and that id, and nothing else. */
struct listed_job listed_job_new(struct arena *a, const char *id, struct config attributes);
/* What follows `mark`, such as "cebatch=", in a list with commas; "" if no item starts so. */
const char *listed_tag(struct arena *a, const char *list, const char *mark);
/* Epoch seconds, or local time as qstat prints it. 0 for anything else. */
int64_t listed_epoch_s(const char *text);
/* child_run, which also keeps the listing's deadline. */
struct child_result listing_run(
    struct arena *a, const struct listing *listing, struct child command);
/* Words the reply of a command that succeeded but printed no list. Returns false. */
bool listing_is_garbled(struct arena *a, struct child_result *reply);
