#include "jobs/translate.h"

#include "translators/cluster/judgement.h"

enum outcome translate_job(struct arena *a, const struct site *site, const struct job *job,
    const struct choices *choices, struct order *order, const struct submission **submission,
    struct diags *d)
{
	size_t errors_before = d->error_count;
	order->plan = policy_apply(a, site, job, choices, d);
	if (!order->plan)
		return OUTCOME_REFUSED;
	const struct backend *backend = backend_named(order->plan->backend);
	if (!backend) {
		diag_error(d, NOWHERE, "not-supported", "this version has no %s back end",
		    order->plan->backend);
		return OUTCOME_BAD_SITE;
	}
	size_t first_remark = d->count;
	order_prepare(a, order, d);
	*submission = backend->render(a, order, d);
	if (d->error_count == errors_before)
		judge_by_cluster_file(order->plan, *submission, d);
	if (d->error_count == errors_before)
		return OUTCOME_OK;
	for (size_t i = first_remark; i < d->count; i++)
		if (d->items[i].severity == SEVERITY_ERROR &&
		    !string_equals(d->items[i].code, "unreadable"))
			return OUTCOME_REFUSED;
	return order->is_dry_run ? OUTCOME_REFUSED : OUTCOME_NO_INPUT;
}
