/*
 * The one way in, for commands and gateways alike: submit_prepare, then submit_send.
 *
 * A job is submitted exactly once. The key's lock is held, and inherited by qsub, while a record of
 * the intent is written, the job is submitted and its id is added. Whoever finds an intent without
 * an id asks the scheduler for the job's tag, then the spool for the wrapper's start marker.
 */
#pragma once

#include "backends/backend.h"
#include "base/name_set.h"
#include "translators/policy/policy.h"

/* How a job came. Each part may be absent. */
struct arrival {
	const char *text; /* the JDL file, or the gateway's ClassAd */
	size_t position;  /* among the jobs in it */
	const char *gateway;
	const char *gateway_id;
	struct strings stated_fqans;
};

struct submit_request {
	const struct site *site;
	struct job *job;
	struct arrival arrival;
	struct choices choices;
	struct prepared_job prepared; /* its first part */
	bool has_chosen_key;          /* so it may be a repeat */
	/* Optional: adds what a repeat must not depend on, such as a proxy that has gone since. */
	enum outcome (*complete)(struct submit_request *request, struct diags *d);
	void *context;

	const struct submission *submission; /* NULL for a repeat */
	struct record *record;               /* once the job is in, now or by an earlier call */
	bool is_refusal_logged;
};

/* `written_digest` is of what the job wrote. The choices can make another job of the same text. */
struct submit_key submit_key_of(struct arena *a, const struct submit_request *request,
    const char *key, uint64_t written_digest, const struct choices *choices);

/*
 * Finds the earlier submission, or else translates the job; a dry run is this and no more.
 * REFUSED can mean that the key stands for another job, and UNKNOWN that nothing proves either.
 */
enum outcome submit_prepare(struct arena *a, struct submit_request *request, struct diags *d);
enum outcome submit_send(struct arena *a, struct submit_request *request, struct diags *d);

/* The two above call this. It is for callers that turn a request down themselves, and logs once. */
enum outcome submit_log_outcome(
    struct submit_request *request, enum outcome outcome, const struct diags *d);

/* Finds the id of an intent that has none, if evidence can. It stores nothing. */
enum search submit_trace(
    struct arena *a, const struct site *site, struct record *record, struct diags *d);
/* The same for one of several, which share `tag_lists`: see a back end's `find`. */
enum search submit_trace_among(struct arena *a, const struct site *site, struct record *record,
    struct name_set *tag_lists, struct diags *d);
