/*
 * A request's files. What the nodes see is used in place. Other inputs join the input sandbox;
 * other outputs wait in the output sandbox, and are delivered when the job is seen to have ended.
 */
#pragma once

#include "gateway/request.h"
#include "jobs/observe.h"

/* Reads Cmd, the streams and the Transfer attributes. Adds each destination to be delivered to. */
void staging_read(
    const struct attribute_reader *r, struct payload *payload, struct strings *deliveries);

bool staging_remember(struct arena *a, const struct record *record,
    const struct strings *deliveries, struct diags *d);
/* For a job that has ended. False means that d says which file is still to be delivered. */
bool staging_deliver(
    struct arena *a, const struct site *site, const struct job_status *job, struct diags *d);
