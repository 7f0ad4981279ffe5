/*
 * Submits a job exactly once. The key's lock is held, and inherited by qsub, while a record of the
 * intent is written, the job is submitted and its id is added. Whoever finds an intent without an
 * id asks the scheduler for the job's tag, then the spool for the wrapper's start marker.
 */
#pragma once

#include "backends/backend.h"

/*
 * Whether this key has been submitted already. OK with a record means yes, OK with NULL means no;
 * REFUSED means that it stands for another job, and UNKNOWN that nothing proves either.
 */
enum outcome submit_find_earlier(struct arena *a, const struct site *site,
    const struct submit_key *submit_key, struct record **record, struct diags *d);

/* Sets `record` if it returns OK, also where an earlier call had submitted the job. */
enum outcome submit_once(struct arena *a, const struct prepared_job *prepared,
    const struct submission *submission, struct record **record, struct diags *d);

/* Settles an intent that has no id, if evidence can. The caller holds the lock or only reads. */
enum search submit_trace(
    struct arena *a, const struct site *site, struct record *record, struct diags *d);
