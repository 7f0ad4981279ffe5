#include "backends/backend.h"
#include "backends/marathon/apps.h"
#include "backends/marathon/query.h"
#include "backends/marathon/render.h"
#include "backends/mesos/assess.h"
#include "backends/mesos/probe.h"

const struct backend marathon_backend = {
	.name = "marathon",
	.capabilities = BACKEND_KEEPS_ENDED_JOBS | BACKEND_LOSES_SIGHT_OF_JOBS |
	    BACKEND_STARTS_RANKS | BACKEND_STARTS_NO_PROGRAMS,
	.runs_on = "mesos",
	.stamp_format = "%Y%m%d%H%M%S",
	.render = marathon_render,
	.submit = marathon_submit,
	.find = marathon_find,
	.query = marathon_query,
	.control = marathon_control,
	.probe = mesos_probe,
	.assess = mesos_assess,
	.draft = mesos_draft,
};
