/* The part of a snapshot that says who may run what: access lists, quotas and reservations. */
#pragma once

#include "backends/sge/qconf.h"

/* Configs of snapshot->limits, beside the quotas' rules and "project NAME". */
#define SGE_JOBS_OF "jobs of users"        /* by name, and all under "*" */
#define SGE_RUNNING_JOBS_OF "running jobs" /* likewise */
#define SGE_SLOTS_OF "slots of environments"
#define SGE_DEFAULT_PROJECTS "default projects" /* by user */

/* The snapshot must have its settings, complexes and nodes. */
void sge_probe_limits(struct prober *p);
