#include "jobs/translate.h"

#include "backends/common/cluster_file.h"
#include "translators/policy/trust.h"

static bool has_gpu_types(const char *backend)
{
	return backend_has(backend_named(backend), BACKEND_HAS_GPU_TYPES);
}

enum outcome translate_job(struct arena *a, const struct site *site, const struct job *job,
    const struct choices *choices, struct prepared_job *prepared,
    const struct submission **submission, struct diags *d)
{
	const struct rule *verifying = job->identity ? trust_first_rule(a, site) : NULL;
	if (verifying && !trust_check_directories(site, verifying, d))
		return OUTCOME_BAD_SITE;
	struct choices informed = *choices;
	informed.has_gpu_types = has_gpu_types;
	prepared->plan = policy_apply(a, site, job, &informed, d);
	if (!prepared->plan)
		return OUTCOME_REFUSED;
	const struct backend *backend = backend_named(prepared->plan->backend);
	if (!prepared->store)
		prepared->store = store_of_caller(a, site);
	prepared->is_shared = backend_reaches_spool(backend, site);
	prepared->stays_on_node =
	    !prepared->is_shared && !site->site_output_uri.text && backend->fetch_outputs;
	enum outcome outcome = prepared_job_complete(a, prepared, d);
	size_t errors_before_rendering = d->error_count;
	*submission = backend->render(a, prepared, d);
	if (outcome == OUTCOME_OK && d->error_count == errors_before_rendering)
		check_against_cluster_file(prepared->plan, *submission, d);
	return d->error_count > errors_before_rendering ? OUTCOME_REFUSED : outcome;
}
