/* Status and control in BLAH's terms. */
#pragma once

#include "jobs/observe.h"

enum blah_status { BLAH_UNKNOWN, BLAH_IDLE, BLAH_RUNNING, BLAH_REMOVED, BLAH_COMPLETED, BLAH_HELD };

struct gateway_job {
	const char *id;
	struct job_status status; /* without a record if the id leads nowhere */
	enum blah_status number;
	const char *problem;       /* why the number is BLAH_UNKNOWN */
	const char *order_failure; /* from gateway_jobs_control */
	bool is_malformed;
};

/* One entry for each id. They may come from a list as old as gateway.status_seconds. */
struct gateway_job *gateway_jobs_poll(
    struct arena *a, const struct site *site, const struct strings *ids);
/* The same, but it asks the scheduler how they stand now, and then gives the order. */
struct gateway_job *gateway_jobs_control(
    struct arena *a, const struct site *site, const struct strings *ids, enum action action);

/* Attributes such as JobStatus=2, in a fixed order. Their strings need no escaping. */
struct strings gateway_job_attributes(
    struct arena *a, const struct gateway_job *job, bool has_host);

/* Returns NULL, or what went wrong. */
const char *gateway_ping(struct arena *a, const struct site *site, const char *batch_system);
