#include "cmd/wait_reasons.h"

#include "backends/common/commands.h"

static bool needs_reason(const struct job_status *job, const struct backend *backend)
{
	return job->whole.state == STATE_PENDING && job->record->native_id &&
	    string_equals(job->record->backend, backend->name) &&
	    (job->record->task_count || !job->whole.reason); /* an array's only counts its tasks */
}

static void add_for(
    struct arena *a, const struct site *site, const struct backend *backend, struct job_list *jobs)
{
	struct config waits = { 0 };
	FOR_EACH (job, jobs)
		if (needs_reason(job, backend))
			VECTOR_PUSH(a, &waits,
			    (struct config_entry){
			        leading_number(a, job->record->native_id), NULL });
	if (!waits.count)
		return;
	backend->explain_waits(a, site, &waits);
	const struct config_entry *wait = waits.items;
	FOR_EACH (job, jobs) {
		if (!needs_reason(job, backend))
			continue;
		if (wait->value)
			job->whole.reason = reason_join(a, job->whole.reason, wait->value);
		wait++;
	}
}

void wait_reasons_add(struct arena *a, const struct site *site, struct job_list *jobs)
{
	for (const struct backend *const *backend = backends; *backend; backend++)
		if ((*backend)->explain_waits)
			add_for(a, site, *backend, jobs);
}
