/* The body of every job script: the job's data, quoted, and then the shell code of wrapper/. */
#pragma once

#include "store/prepared_job.h"

/* How one scheduler's jobs differ. All text here is shell source. */
struct wrapper_host {
	const char *job_id;      /* expands to the scheduler's number for the job */
	const char *array_index; /* expands to an array task's number, from 1 */
	const char *login;     /* lines that complete the account's login; NULL if there is none */
	const char *setup;     /* lines that run first; may be NULL */
	const char *submitter; /* expands to "cebatch" if that submitted it; may be NULL */
	const char *restart_count;      /* expands to the number of earlier runs; may be NULL */
	const char *soft_signals;       /* warnings of a limit, which the job may survive */
	const char *special_exit_codes; /* those that the scheduler would act on */
	const char *sandbox_dir;        /* the job's directory, if its files stay on the node */
	const char *submit_host;        /* expands to its name; NULL where jobs cannot stage */
	const char
	    *hosts_code;   /* defines cebatch_list_cores, and what hosts.sh needs; may be NULL */
	bool gives_notice; /* of a suspension, by SIGUSR1 */
	bool enforces_nothing; /* so the wrapper enforces the times and virtual memory */
};

const char *wrapper_render(
    struct arena *a, const struct prepared_job *prepared, const struct wrapper_host *host);
