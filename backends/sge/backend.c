#include "backends/backend.h"
#include "backends/sge/accounting.h"
#include "backends/sge/accounting_lines.h"
#include "backends/sge/advice.h"
#include "backends/sge/assess.h"
#include "backends/sge/commands.h"
#include "backends/sge/listing.h"
#include "backends/sge/options.h"
#include "backends/sge/probe.h"
#include "backends/sge/queue.h"
#include "backends/sge/queued_job.h"
#include "backends/sge/render.h"

const struct backend sge_backend = {
	.name = "sge",
	.capabilities = BACKEND_SERVES_BLAH | BACKEND_NUMBERS_JOBS | BACKEND_STAGES |
	    BACKEND_HAS_QUEUE_PROPERTIES,
	.directive_prefix = "#$",
	.queue_option = "-q",
	.hold_option = "-h",
	.stamp_format = "%Y%m%d%H%M%S",
	.render = sge_render,
	.read_options = sge_read_options,
	.list_jobs = sge_list_jobs,
	.submit = sge_submit,
	.find = find_by_tag,
	.query = sge_query,
	.control = sge_control,
	.control_many = sge_control_many,
	.take_state = sge_take_state,
	.query_accounting = sge_query_accounting,
	.list_dead_hosts = sge_list_dead_hosts,
	.force_cancel = sge_force_cancel,
	.parse_accounting = sge_parse_accounting,
	.find_accounting = sge_find_accounting,
	.probe = sge_probe,
	.read_job = sge_read_job,
	.assess = sge_assess,
	.audit = sge_audit,
	.draft = sge_draft,
};
