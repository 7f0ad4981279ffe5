#include "jobs/translate.h"

#include "translators/cluster/judgement.h"

enum outcome translate_job(struct arena *a, const struct site *site, const struct job *job,
    const struct choices *choices, struct prepared_job *prepared,
    const struct submission **submission, struct diags *d)
{
	size_t errors_before = d->error_count;
	prepared->plan = policy_apply(a, site, job, choices, d);
	if (!prepared->plan)
		return OUTCOME_REFUSED;
	const struct backend *backend = backend_named(prepared->plan->backend);
	if (!backend) {
		diag_error(d, NOWHERE, "not-supported", "this version has no %s back end",
		    prepared->plan->backend);
		return OUTCOME_BAD_SITE;
	}
	size_t first_remark = d->count;
	prepared_job_complete(a, prepared, d);
	*submission = backend->render(a, prepared, d);
	if (d->error_count == errors_before)
		check_against_cluster_file(prepared->plan, *submission, d);
	if (d->error_count == errors_before)
		return OUTCOME_OK;
	for (size_t i = first_remark; i < d->count; i++)
		if (d->items[i].severity == SEVERITY_ERROR &&
		    !string_equals(d->items[i].code, "unreadable"))
			return OUTCOME_REFUSED;
	return prepared->is_dry_run ? OUTCOME_REFUSED : OUTCOME_NO_INPUT;
}
