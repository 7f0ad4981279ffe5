/* A plan, with everything else that its script depends on: its key, its directories, its inputs. */
#pragma once

#include "base/outcome.h"
#include "store/store.h"
#include "translators/plan.h"

/* A chosen key leaves room for the .n of several jobs. */
enum { KEY_CHOSEN_MAX_BYTES = 128, KEY_MAX_BYTES = 160 };
enum { EVERY_TASK = -1 };

/* A local file of the input sandbox, found but not yet copied. */
struct staged_input {
	const char *path;
	const char *name;     /* in the working directory */
	int64_t task;         /* or EVERY_TASK */
	const char *contents; /* only if it travels in the script */
	size_t length;        /* in bytes, when it was found */
	bool is_executable;
	bool may_be_archive;
};

/* What makes a submission safe to repeat. */
struct submit_key {
	const char *key;
	const char *fingerprint;
	const char *request_digest;
	const char *group_key; /* of several jobs submitted together, whose keys are GROUP.n */
	int64_t group_size;
};

struct prepared_job {
	const struct store *store;
	struct submit_key submit_key;
	const char *output_dir; /* absolute; NULL asks for the job's own */
	bool starts_held;
	bool is_dry_run; /* files that are missing are only warnings */

	/* Filled in by translate_job. */
	const struct plan *plan;
	bool is_shared;     /* the nodes see job_dir, or stage to and from it */
	bool stays_on_node; /* if they do not, and the site names no server: a Mesos agent keeps the
	                       files */

	/* Filled in by prepared_job_complete. */
	const char *tag; /* marks the job in the scheduler */
	const char *job_dir;
	const char *remote_prefix; /* where an unshared job puts its files; may be NULL */
	struct {
		VECTOR_OF(struct staged_input);
	} inputs;
};

/* Letters, digits and . _ -, not starting with . or -. */
bool key_is_valid(const char *key);
/* The same, and short enough for a submitter to choose. */
bool key_can_be_chosen(const char *key);
const char *key_generate(struct arena *a);

/* Reads the file system but changes nothing. NO_INPUT if all that is wrong is a missing input. */
enum outcome prepared_job_complete(struct arena *a, struct prepared_job *prepared, struct diags *d);

/* Whether a killed job loses its output unless the wrapper has time to save it. */
bool prepared_job_needs_notice(const struct prepared_job *prepared);
