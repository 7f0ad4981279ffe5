/* What a scheduler must provide. A new one is a folder here and a row in backends.def. */
#pragma once

#include "backends/common/accounting.h"
#include "backends/common/directive_options.h"
#include "backends/common/listing.h"
#include "backends/common/submission.h"
#include "base/name_set.h"
#include "base/outcome.h"
#include "store/record.h"
#include "translators/cluster/advice.h"

#define REASON_DELETED "killed from outside, as qdel does"

/* What the scheduler says of one task. */
struct task_report {
	int64_t task; /* from 0, or EVERY_TASK */
	struct task_status status;
	const char *queue;    /* may be NULL */
	bool is_verdict;      /* the scheduler itself ended the job, and `reason` says why */
	bool may_be_deletion; /* it was one if the wrapper was told to stop, as qdel does first */
	bool is_guess;        /* the job is in the queue, but no list shows this task's state */
};

/* A question about one job, and its answer. No report and no failure means "no such job". */
struct status_query {
	const struct record *record;
	struct {
		VECTOR_OF(struct task_report);
	} reports;
	bool has_left;       /* the scheduler knows that the job is over, though not how */
	bool is_taken;       /* its number now belongs to another job */
	bool is_of_stranger; /* a job with its number was listed that is not it */
	bool is_in_doubt;    /* while it is answered: the reports may be of another job */
	const char *failure; /* the query failed, in these words */
};

struct status_queries {
	VECTOR_OF(struct status_query *);
};

struct submit_call {
	const struct prepared_job *prepared;
	const struct submission *submission;
	struct record *record; /* gets native_id, and backend_data if the back end needs it */
	int lock_fd;           /* the key's lock: a command that submits must inherit it */
};

enum search { SEARCH_FOUND, SEARCH_ABSENT, SEARCH_FAILED };
enum action { ACTION_CANCEL, ACTION_HOLD, ACTION_RELEASE };

enum backend_capability {
	BACKEND_SERVES_BLAH = 1 << 0,         /* by its name; it needs `read_options` */
	BACKEND_NUMBERS_JOBS = 1 << 1,        /* a script that goes in twice gets two numbers */
	BACKEND_RUNS_ON_THIS_HOST = 1 << 2,   /* so a job sees the spool, whatever the site says */
	BACKEND_KEEPS_ENDED_JOBS = 1 << 3,    /* until they are cancelled */
	BACKEND_LOSES_SIGHT_OF_JOBS = 1 << 4, /* so one whose state is unknown may still run */
	BACKEND_STARTS_RANKS = 1 << 5,        /* on every host of a job, as `run` needs */
	BACKEND_STARTS_NO_PROGRAMS = 1 << 6,  /* so none inherits signals that we have blocked */
	BACKEND_PROVES_ABSENCE = 1 << 7,      /* `find` misses only a job that never ran */
	BACKEND_HAS_GPU_TYPES = 1 << 9,       /* so its renderer takes the plan's gpu_model */
	BACKEND_STAGES = 1 << 10,             /* its wrapper_host names the submit host */
	BACKEND_WATCHES_ALL_HOSTS = 1 << 11,  /* so enforce_ram holds on each host of a job */
	BACKEND_HAS_QUEUE_PROPERTIES = 1
	    << 8, /* so a property is a resource, which no node need have */
};

struct backend {
	const char *name;
	unsigned capabilities;
	const char *runs_on; /* the back end whose nodes it uses, if they are not its own */
	const char *directive_prefix; /* "#PBS"; NULL where a job is no script */
	const char *queue_option;     /* "-q", under its full name */
	const char *hold_option;      /* "-h"; `take_state` needs it */
	const char *stamp_format; /* for strftime: the middle part of an id; `submit` needs it */

	/* Does no I/O. What the scheduler cannot express is reported in d. */
	const struct submission *(*render)(
	    struct arena *a, const struct prepared_job *prepared, struct diags *d);

	/* Optional: reads directives, for the checks on them. Does no I/O. */
	option_reader *read_options;
	/* Optional: for `find_by_tag` and report --running. */
	job_lister *list_jobs;

	/* Without the next four, a back end serves only dry runs. */

	/* OK, REFUSED, TRY_LATER (it certainly did not go in) or UNKNOWN. */
	enum outcome (*submit)(
	    struct arena *a, const struct submit_call *submit_call, struct diags *d);
	/* Looks for the record's tag among the scheduler's jobs, and sets its native_id. It may
	 * keep what it has listed in `tag_lists`, which starts empty and is shared by several
	 * calls. */
	enum search (*find)(struct arena *a, const struct site *site, struct record *record,
	    struct name_set *tag_lists, struct diags *d);
	/* Answers them all, asking the scheduler as seldom as it can. */
	void (*query)(
	    struct arena *a, const struct site *site, const struct status_queries *queries);
	enum outcome (*control)(struct arena *a, const struct site *site,
	    const struct record *record, enum action action, struct diags *d);

	/* Optional: `control` by one command, for jobs in one place that are no arrays. */
	enum outcome (*control_many)(struct arena *a, const struct site *site,
	    const struct records *records, enum action action, struct diags *d);
	/* Optional: a `take` of LIST_STATES for a query_batch. With it, processes share that list.
	 */
	void (*take_state)(void *batch, const struct listed_job *job);

	/* Optional: asks the accounting about jobs that `query` no longer finds. */
	void (*query_accounting)(
	    struct arena *a, const struct site *site, const struct status_queries *queries);
	/* Optional, for a scheduler that keeps the jobs of dead nodes running: those nodes. */
	struct strings (*list_dead_hosts)(
	    struct arena *a, const struct site *site, const char *place);
	/* With it: removes a job without waiting for its node. */
	enum outcome (*force_cancel)(
	    struct arena *a, const struct site *site, const struct record *record, struct diags *d);
	/* Optional: copies a task's files to the spool, for jobs that keep them on the node. */
	enum outcome (*fetch_outputs)(struct arena *a, const struct site *site,
	    const struct record *record, int64_t task, struct diags *d);

	/* Optional, for status: fills in the reasons that it knows, by job number. */
	void (*explain_waits)(struct arena *a, const struct site *site, struct config *waits);

	/* Optional: for report. */
	accounting_parser *parse_accounting;
	accounting_finder *find_accounting;

	/* For probe, check and init. They are optional, and the last three do no I/O. */

	/* Adds one entry for each node. OK, TRY_LATER or BAD_SITE. */
	enum outcome (*probe)(
	    struct arena *a, const struct site *site, struct snapshot *snapshot, struct diags *d);
	/* Fills in what anyone's job asks for. NO_INPUT if there is no such job. */
	enum outcome (*read_job)(
	    struct arena *a, const char *native_id, struct batch_request *request, struct diags *d);
	assessor *assess;
	/* Reports where the site file's section for this scheduler contradicts the cluster. */
	void (*audit)(const struct audit *audit);
	section_drafter *draft;
};

/* Ends with NULL. */
extern const struct backend *const backends[];

/* NULL for an unknown name. */
const struct backend *backend_named(const char *name);
/* False for NULL. */
bool backend_has(const struct backend *backend, enum backend_capability capability);
/* Whether its jobs get to spool_dir at this site, directly or by staging. */
bool backend_reaches_spool(const struct backend *backend, const struct site *site);
/* Returns NULL, or why the scheduler does not answer. It needs `query`. */
const char *backend_ping(struct arena *a, const struct site *site, const struct backend *backend);
