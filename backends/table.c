#include "backends/backend.h"
#include "backends/local/cluster.h"
#include "backends/local/local.h"
#include "backends/marathon/marathon.h"
#include "backends/mesos/cluster.h"
#include "backends/mesos/mesos.h"
#include "backends/pbs/cluster.h"
#include "backends/pbs/pbs.h"
#include "backends/sge/cluster.h"
#include "backends/sge/sge.h"
#include "backends/slurm/cluster.h"
#include "backends/slurm/slurm.h"
#include "base/full_only.h"

const struct backend backends[] = {
	{
	    .name = "sge",
	    .stamp_format = "%Y%m%d%H%M%S",
	    .render = sge_render,
	    .submit = sge_submit,
	    .find = sge_find,
	    .query = FULL_ONLY(sge_query),
	    .control = sge_control,
	    .query_accounting = sge_query_accounting,
	    .probe = FULL_ONLY(sge_probe),
	    .read_job = sge_read_job,
	    .assess = sge_assess,
	    .audit = sge_audit,
	    .draft = sge_draft,
	},
	{
	    .name = "pbs",
	    .stamp_format = "%Y%m%d",
	    .render = pbs_render,
	    .submit = pbs_submit,
	    .find = pbs_find,
	    .query = FULL_ONLY(pbs_query),
	    .control = pbs_control,
	    .query_accounting = FULL_ONLY(pbs_query_accounting),
	    .probe = FULL_ONLY(pbs_probe),
	    .read_job = pbs_read_job,
	    .assess = pbs_assess,
	    .audit = pbs_audit,
	    .draft = pbs_draft,
	},
	{
	    .name = "slurm",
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
	},
	{
	    .name = "mesos",
	    .stamp_format = "%Y%m%d%H%M%S",
	    .render = mesos_render,
	    .submit = FULL_ONLY(mesos_submit),
	    .find = FULL_ONLY(mesos_find),
	    .query = FULL_ONLY(mesos_query),
	    .control = FULL_ONLY(mesos_control),
	    .query_accounting = FULL_ONLY(mesos_query_accounting),
	    .fetch_outputs = FULL_ONLY(mesos_fetch_outputs),
	    .probe = FULL_ONLY(mesos_probe),
	    .assess = mesos_assess,
	    .draft = mesos_draft,
	    .lingers = true,
	    .absence_is_proof = true,
	},
	{
	    .name = "marathon",
	    .stamp_format = "%Y%m%d%H%M%S",
	    .render = marathon_render,
	    .submit = FULL_ONLY(marathon_submit),
	    .find = FULL_ONLY(marathon_find),
	    .query = FULL_ONLY(marathon_query),
	    .control = FULL_ONLY(marathon_control),
	    .probe = FULL_ONLY(mesos_probe),
	    .assess = mesos_assess,
	    .draft = mesos_draft,
	    .lingers = true,
	},
	{
	    .name = "local",
	    .stamp_format = "%Y%m%d%H%M%S",
	    .render = local_render,
	    .submit = local_submit,
	    .find = local_find,
	    .query = local_query,
	    .control = local_control,
	    .probe = local_probe,
	},
	{ 0 },
};

const struct backend *backend_named(const char *name)
{
	for (const struct backend *backend = backends; backend->name; backend++)
		if (string_equals(backend->name, name))
			return backend;
	return NULL;
}
