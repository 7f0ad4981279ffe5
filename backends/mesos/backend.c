#include "backends/backend.h"
#include "backends/mesos/assess.h"
#include "backends/mesos/probe.h"
#include "backends/mesos/query.h"
#include "backends/mesos/render.h"
#include "backends/mesos/sandbox.h"
#include "backends/mesos/submit.h"

const struct backend mesos_backend = {
	.name = "mesos",
	.capabilities = BACKEND_KEEPS_ENDED_JOBS | BACKEND_LOSES_SIGHT_OF_JOBS |
	    BACKEND_STARTS_RANKS | BACKEND_STARTS_NO_PROGRAMS | BACKEND_PROVES_ABSENCE,
	.stamp_format = "%Y%m%d%H%M%S",
	.render = mesos_render,
	.submit = mesos_submit,
	.find = mesos_find,
	.query = mesos_query,
	.control = mesos_control,
	.query_accounting = mesos_query_accounting,
	.fetch_outputs = mesos_fetch_outputs,
	.probe = mesos_probe,
	.assess = mesos_assess,
	.draft = mesos_draft,
};
