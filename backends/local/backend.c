#include "backends/backend.h"
#include "backends/local/probe.h"
#include "backends/local/process.h"
#include "backends/local/render.h"

const struct backend local_backend = {
	.name = "local",
	.capabilities = BACKEND_NUMBERS_JOBS | BACKEND_RUNS_ON_THIS_HOST,
	.stamp_format = "%Y%m%d%H%M%S",
	.render = local_render,
	.submit = local_submit,
	.find = local_find,
	.query = local_query,
	.control = local_control,
	.probe = local_probe,
};
