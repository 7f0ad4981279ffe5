/*
 * A request's files. What the nodes see is used in place. Other inputs join the input sandbox;
 * other outputs wait in the output sandbox, and are delivered when the job is seen to have ended.
 */
#pragma once

#include "gateway/request.h"
#include "jobs/observe.h"

/* What the payload has no place for. */
struct staging {
	struct strings
	    assumed_directories;    /* some that the nodes see only if the site shares them */
	struct strings deliveries;  /* destinations that the nodes do not see */
	struct strings directories; /* among the inputs */
	struct strings urls;
};

/* Whether the path lies in one of gateway.shared_dirs. */
bool staging_is_shared(struct arena *a, const struct site *site, const char *path);

/* Reads Cmd, the streams and the Transfer attributes. */
void staging_read(
    const struct attribute_reader *r, struct payload *payload, struct staging *staging);
/* Copies the directories into the spool, as is done with files when the job is submitted. */
bool staging_capture(struct arena *a, const struct prepared_job *prepared,
    const struct staging *staging, struct diags *d);

bool staging_remember(struct arena *a, const struct record *record,
    const struct strings *deliveries, struct diags *d);
/* For a job that has ended. False means that d says which file is still to be delivered. */
bool staging_deliver(
    struct arena *a, const struct site *site, const struct job_status *job, struct diags *d);
