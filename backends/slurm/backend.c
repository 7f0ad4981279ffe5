#include "backends/backend.h"
#include "backends/slurm/accounting_lines.h"
#include "backends/slurm/advice.h"
#include "backends/slurm/assess.h"
#include "backends/slurm/commands.h"
#include "backends/slurm/listing.h"
#include "backends/slurm/options.h"
#include "backends/slurm/probe.h"
#include "backends/slurm/queue.h"
#include "backends/slurm/queued_job.h"
#include "backends/slurm/render.h"

const struct backend slurm_backend = {
	.name = "slurm",
	.capabilities = BACKEND_SERVES_BLAH | BACKEND_NUMBERS_JOBS | BACKEND_STAGES |
	    BACKEND_WATCHES_ALL_HOSTS | BACKEND_HAS_GPU_TYPES,
	.directive_prefix = "#SBATCH",
	.queue_option = "--partition",
	.hold_option = "--hold",
	.stamp_format = "%Y%m%d",
	.render = slurm_render,
	.read_options = slurm_read_options,
	.list_jobs = slurm_list_jobs,
	.submit = slurm_submit,
	.find = find_by_tag,
	.query = slurm_query,
	.control = slurm_control,
	.control_many = slurm_control_many,
	.take_state = slurm_take_state,
	.query_accounting = slurm_query_accounting,
	.parse_accounting = slurm_parse_accounting,
	.find_accounting = slurm_find_accounting,
	.probe = slurm_probe,
	.read_job = slurm_read_job,
	.assess = slurm_assess,
	.audit = slurm_audit,
	.draft = slurm_draft,
};
