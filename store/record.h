/* What is remembered of a job: a small JSON file for each key. docs/formats.md gives the format. */
#pragma once

#include "base/outcome.h"
#include "store/store.h"

enum { RECORD_FORMAT = 1 };
/* From 2 on, the job's directory exists before it is submitted, and Grid Engine warns of a qdel. */
enum { WRAPPER_VERSION = 2 };

#define RECORD_DAMAGE_HINT "cebatch repair rebuilds a damaged record, or sets it aside"

enum job_state {
	STATE_UNKNOWN,
	STATE_PENDING,
	STATE_HELD,
	STATE_RUNNING,
	STATE_DONE,
	STATE_FAILED,
	STATE_CANCELLED
};

struct task_status {
	enum job_state state;
	bool has_exit_code;
	int exit_code;
	const char *reason; /* may be NULL */
	const char *host;   /* may be NULL */
	int64_t runs;       /* how often it was started */
	bool has_result;    /* of the wrapper; if not, one that comes late corrects the state */
	bool is_stuck;      /* held by an error, which only a person can clear */
	bool is_settled;    /* ended, and no later evidence can change how */
};

struct task_statuses {
	VECTOR_OF(struct task_status);
};

/* Whose job it is. Each text may be NULL, and is in a record of an earlier release. */
struct provenance {
	const char *vo;
	const char *vo_source; /* as identity_source_name gives it; so are the other two */
	const char *subject;
	const char *subject_source;
	struct strings fqans;
	const char *token_issuer;
	const char *token_subject;
	const char *token_source;
	const char *gateway;
	const char *gateway_id;
};

/* What the spool showed of all tasks together. 0 is unknown, except as said. */
struct run_facts {
	int64_t started_epoch_s;
	int64_t finished_epoch_s;
	int64_t used_wall_s;
	int64_t used_cpu_ms; /* at least 1 where it is known */
	int64_t used_ram_mib;
};

struct record {
	const struct store *store;
	const char *key;            /* NULL for a job that cebatch did not submit */
	const char *fingerprint;    /* of the job as the site read it; makes the tag */
	const char *request_digest; /* of the job as it was written; older records lack it */
	const char *group_key;
	int64_t group_size;
	const char *tag;
	const char *backend;
	const char *stamp;     /* the middle part of the id */
	const char *native_id; /* NULL until the scheduler is known to have the job */
	const char *place;     /* the cluster or server, if the id does not name it; may be NULL */
	const char *scheduler_name; /* the job's name there; older records lack it */
	const char *backend_data;   /* whatever else the back end needs to find the job */
	const char *name;
	struct provenance origin;
	const char *queue; /* as granted, or else as the scheduler chose; may be NULL */
	const char *std_output;
	const char *std_error;
	const char *job_dir;
	const char *output_dir;
	const char *remote_prefix;
	int64_t is_shared;
	int64_t may_rerun;
	int64_t starts_held;
	int64_t wrapper_version;
	int64_t task_count; /* 0 for a job that is no array */
	int64_t cores;
	int64_t gpus;
	int64_t wall_s; /* 0 where there is no limit */
	int64_t cpu_s;
	int64_t ram_mib;
	int64_t vmem_mib;
	int64_t submitted_epoch_s;
	int64_t accepted_epoch_s;  /* the scheduler had it by then; older records lack it */
	int64_t cancelled_epoch_s; /* when cancelling was asked for */
	int64_t missing_epoch_s;   /* when the scheduler was first seen to have no word of it */
	int64_t ended_epoch_s;     /* when its end was first seen */
	int64_t is_in_history;
	struct run_facts run;
	struct strings hosts; /* all that it was seen on */
	struct strings
	    orders; /* "EPOCH ACTION ACCOUNT" for the latest cancels, holds and releases */
	struct strings spared_tasks; /* the indexes of those that had ended before the cancelling */
	struct strings output_patterns;
	struct strings output_names; /* one for each pattern; "" keeps the file's own */
	struct task_statuses ended;  /* once every task is settled */

	/* These are not stored. */
	bool has_just_ended;          /* record_update was the first to store its end */
	const char **fetched_results; /* by task, from elsewhere than the spool */
	const char *damage;           /* why the stored record cannot be read; little else is set */
};

struct records {
	VECTOR_OF(const struct record *);
};

const char *job_state_name(enum job_state state);
static inline bool job_state_is_final(enum job_state state)
{
	return state >= STATE_DONE;
}

/* "sge/20261225151924/4711"; NULL while there is no native id. */
const char *record_id(struct arena *a, const struct record *record);
/* The cluster or server that has the job; NULL for the default one. */
const char *record_place(const struct record *record);
/* A job that is no array has one. */
int64_t record_task_total(const struct record *record);

/* STATE_DIR/KEY.SUFFIX */
const char *record_file(
    struct arena *a, const struct store *store, const char *key, const char *suffix);

/* NULL if there is no such record. One that cannot be read has its `damage` set. */
struct record *record_open(struct arena *a, const struct store *store, const char *key);
/* The same, but NULL with an error if it cannot be read. */
struct record *record_load(
    struct arena *a, const struct store *store, const char *key, struct diags *d);
/* As against one that is only out of reach, or too new, and may be whole. */
bool record_is_damaged(const struct record *record);
/* Returns false. */
bool record_report_damage(const struct record *record, struct diags *d);
/* A copy of the record as it is stored now, or NULL. */
struct record *record_reload(struct arena *a, const struct record *record);
/* The record as it was before the scheduler was called, or NULL. The key's lock file keeps it. */
struct record *record_load_intent(struct arena *a, const struct store *store, const char *key);
/* Whether it has the form of one. */
bool is_job_id(struct arena *a, const char *text);
/* For an id with no record, one that holds just the id. OK, USAGE for no id, or NO_INPUT. */
enum outcome record_for_id(struct arena *a, const struct store *store, const char *id,
    struct record **record, struct diags *d);
struct strings record_keys(struct arena *a, const struct store *store);

/* These change a record, and need its lock. They fail with errno set. */
int record_lock(struct arena *a, const struct store *store, const char *key, int64_t wait_ms);
/*
 * The first save, which also fills the lock file: with the intent, a NUL and the packed story. With
 * `syncs`, that outlasts a power cut.
 */
bool record_save_intent(
    struct arena *a, struct record *record, const struct text *story, int lock_fd, bool syncs);
/* If another record has the id, this one's stamp grows. */
bool record_save(struct arena *a, struct record *record);
/* The sandbox, the record and its lock. */
bool record_remove(struct arena *a, const struct record *record);
/* Removes the locks and half-written records that killed submitters left, once a day old. */
void record_remove_litter(struct arena *a, const struct store *store);

/* Takes the lock, and applies `change` to the record as it is stored now. */
bool record_update(struct arena *a, struct record *wanted,
    void (*change)(struct record *stored, const struct record *wanted));
