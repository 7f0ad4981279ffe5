#include "backends/backend.h"
#include "backends/slurm/cluster.h"
#include "backends/slurm/slurm.h"

const struct backend slurm_backend = {
	.name = "slurm",
	.capabilities = BACKEND_SERVES_BLAH | BACKEND_NUMBERS_JOBS,
	.directive_prefix = "#SBATCH",
	.stamp_format = "%Y%m%d",
	.render = slurm_render,
	.submit = slurm_submit,
	.find = slurm_find,
	.query = slurm_query,
	.control = slurm_control,
	.query_accounting = slurm_query_accounting,
	.probe = slurm_probe,
	.read_job = slurm_read_job,
	.assess = slurm_assess,
	.audit = slurm_audit,
	.draft = slurm_draft,
};
