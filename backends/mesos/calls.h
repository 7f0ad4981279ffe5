/* The bodies of the scheduler API's calls. A dry run and a submission both use these. No I/O. */
#pragma once

#include "backends/mesos/placement.h"

#define MESOS_FRAMEWORK_PREFIX "cebatch:"
#define MESOS_SCHEDULER_PATH "/api/v1/scheduler"

struct task_scripts {
	const char *lead;
	const char *holder;
};

struct task_scripts mesos_scripts(struct arena *a, const struct prepared_job *prepared);
/* For max_completion_time; 0 for none. */
int64_t mesos_time_limit_s(const struct prepared_job *prepared);

const char *mesos_task_id(struct arena *a, int64_t task, int64_t rank);
/* False for the id of a task that cebatch did not launch. */
bool mesos_task_id_parse(struct arena *a, const char *id, int64_t *task, int64_t *rank);

const char *mesos_subscribe_call(struct arena *a, const struct prepared_job *prepared);
/* Launches the parts that are placed on `agent`. */
const char *mesos_accept_call(struct arena *a, const struct prepared_job *prepared,
    const struct task_scripts *scripts, const char *framework_id, const struct placement *placement,
    const struct offer *agent);
const char *mesos_decline_call(
    struct arena *a, const char *framework_id, const struct strings *offer_ids, double refuse_s);
const char *mesos_acknowledge_call(struct arena *a, const char *framework_id, const json_t *status);
/* SUPPRESS or TEARDOWN. */
const char *mesos_bare_call(struct arena *a, const char *framework_id, const char *type);
