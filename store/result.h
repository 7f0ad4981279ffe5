/* What the wrapper leaves in a job's directory: a start marker and, at the end, a result. */
#pragma once

#include "store/record.h"

/* The wrapper's exit codes for when it can leave no result. */
enum { WRAPPER_EXIT_UNSENT = 74, WRAPPER_EXIT_NO_SPOOL = 78 };

struct start_marker {
	const char *native_id;
	const char *tag;
	int64_t epoch_s;
};

bool start_marker_read(struct arena *a, const char *path, struct start_marker *marker);
/* The marker of any task. */
bool start_marker_find(struct arena *a, const char *job_dir, struct start_marker *marker);

/* Adds the names in JOB_DIR/run. Returns NULL, or why the spool cannot tell what has started. */
const char *spool_list_started(struct arena *a, const struct record *record, struct strings *names);
/* The time of a run's start marker, or 0. Runs count from 1. */
int64_t task_run_started_epoch_s(
    struct arena *a, const struct record *record, int64_t task, int64_t run);
/* Of a task that has started. */
int64_t task_count_runs(struct arena *a, const struct record *record, int64_t task);

/* 0 if it has not. */
int64_t task_started_epoch_s(struct arena *a, const struct record *record, int64_t task);
/* When its result was written; 0 without one. */
int64_t task_finished_epoch_s(struct arena *a, const struct record *record, int64_t task);
/* As the wrapper wrote it. NULL, with errno set, if it cannot be read. */
const char *task_result_text(struct arena *a, const struct record *record, int64_t task);
/* What a gateway's job has used: user and system seconds, and KiB. NULL for other jobs. */
const char *task_usage_text(struct arena *a, const struct record *record, int64_t task);
/* Adds the names under which it has saved outputs. */
void task_list_kept(
    struct arena *a, const struct record *record, int64_t task, struct strings *names);

/* The job's --output-dir; NULL if it has none. */
const char *spool_output_dir(struct arena *a, const char *job_dir);

#define FOLDED_RUN_DRAFT "run.new"

/* JOB_DIR/run/TASK/NAME */
const char *task_file(struct arena *a, const struct record *record, int64_t task, const char *name);

enum result_weight {
	RESULT_NONE,
	RESULT_STOPPED, /* the wrapper was told to stop; only the scheduler knows why */
	RESULT_SIGNAL,  /* the program died of a signal, which the scheduler may have sent */
	RESULT_LIMIT,
	RESULT_CERTAIN,
};

struct result {
	enum result_weight weight;
	int error;       /* the errno, if it may be there and cannot be read */
	bool is_damaged; /* it is there, but not whole */
	struct task_status status;
	const char *native_id;
	struct strings uploads; /* percent-encoded names, where there is no shared file system */
};

struct result result_read(struct arena *a, const struct record *record, int64_t task);

/* Since Slurm 23.02 a node creates the directory of a job's log, so only this in it shows the
 * spool. */
#define SPOOL_MARK "submitted"
#define START_LOG_NAME "start.log"                       /* in the job's directory */
#define START_LOG_IN_HOME "." START_LOG_NAME ".cebatch." /* and the tag: where that may lead */
#define REASON_REQUEUED "the scheduler requeued it, and the site allows no rerun (site.rerun = no)"

/* The words for each limit, so that every back end gives the same. */
const char *reason_wall_time(struct arena *a, const struct record *record);
const char *reason_cpu_time(struct arena *a, const struct record *record);
const char *reason_memory(struct arena *a, int64_t limit_mib);
/* "exit code 3", or "killed by signal 9 (Killed)" for what a shell reports as 137. */
const char *reason_exit(struct arena *a, int exit_code);
/* The end of what was printed before the wrapper started. NULL if no node has opened that log. */
const char *start_log_last_words(struct arena *a, const struct record *record);
void start_log_remove(struct arena *a, const struct record *record);
