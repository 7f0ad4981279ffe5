#include "backends/backend.h"
#include "backends/sge/cluster.h"
#include "backends/sge/sge.h"

const struct backend sge_backend = {
	.name = "sge",
	.capabilities = BACKEND_SERVES_BLAH | BACKEND_NUMBERS_JOBS,
	.directive_prefix = "#$",
	.stamp_format = "%Y%m%d%H%M%S",
	.render = sge_render,
	.submit = sge_submit,
	.find = sge_find,
	.query = sge_query,
	.control = sge_control,
	.query_accounting = sge_query_accounting,
	.probe = sge_probe,
	.read_job = sge_read_job,
	.assess = sge_assess,
	.audit = sge_audit,
	.draft = sge_draft,
};
