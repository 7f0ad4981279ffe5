#include "backends/backend.h"
#include "backends/pbs/accounting_lines.h"
#include "backends/pbs/advice.h"
#include "backends/pbs/assess.h"
#include "backends/pbs/commands.h"
#include "backends/pbs/listing.h"
#include "backends/pbs/options.h"
#include "backends/pbs/probe.h"
#include "backends/pbs/queue.h"
#include "backends/pbs/queued_job.h"
#include "backends/pbs/render.h"

const struct backend pbs_backend = {
	.name = "pbs",
	.capabilities = BACKEND_SERVES_BLAH | BACKEND_NUMBERS_JOBS | BACKEND_STAGES,
	.directive_prefix = "#PBS",
	.queue_option = "-q",
	.hold_option = "-h",
	.stamp_format = "%Y%m%d",
	.render = pbs_render,
	.read_options = pbs_read_options,
	.list_jobs = pbs_list_jobs,
	.submit = pbs_submit,
	.find = find_by_tag,
	.query = pbs_query,
	.control = pbs_control,
	.control_many = pbs_control_many,
	.take_state = pbs_take_state,
	.query_accounting = pbs_query_accounting,
	.list_dead_hosts = pbs_list_dead_hosts,
	.force_cancel = pbs_force_cancel,
	.parse_accounting = pbs_parse_accounting,
	.probe = pbs_probe,
	.explain_waits = pbs_explain_waits,
	.read_job = pbs_read_job,
	.assess = pbs_assess,
	.audit = pbs_audit,
	.draft = pbs_draft,
};
