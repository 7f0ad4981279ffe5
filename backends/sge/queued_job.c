#include "backends/sge/queued_job.h"

#include "backends/common/commands.h"
#include "backends/sge/listing.h"
#include "backends/sge/options.h"

struct job_reader {
	struct arena *arena;
	struct batch_request *request;
	const char *number; /* NULL until the job has been listed */
};

static void take_details(void *context, const struct listed_job *job)
{
	static const struct config_entry options[] = { { "hard resource_list", "-l" },
		{ "hard_queue_list", "-q" }, { "parallel environment", "-pe" },
		{ "master hard queue_list", "-masterq" }, { "project", "-P" } };
	struct job_reader *r = context;
	struct arena *a = r->arena;
	r->number = arena_strdup(a, job->number);
	for (size_t i = 0; i < COUNT_OF(options); i++) {
		const char *value = config_value(&job->attributes, options[i].name);
		if (value)
			sge_read_options(a,
			    arena_printf(a, "%s %s", options[i].value,
			        string_replace(a, value, "range: ", "")),
			    NOWHERE, &r->request->options);
	}
	const char *error = config_value(&job->attributes, "error reason");
	const char *start = config_value(&job->attributes, "execution_time");
	if (*job->reason)
		r->request->comment = arena_strdup(a, job->reason);
	if (error)
		r->request->held_reason = arena_printf(a, "the job is in error: %s", error);
	else if (start)
		r->request->held_reason = arena_printf(a, "the job may not start before %s", start);
}

/* The details have no state. Of an array, the first tasks that wait count. */
static void take_state(void *context, const struct listed_job *job)
{
	const struct job_reader *r = context;
	if (!string_equals(job->number, r->number) || !strchr(job->state, 'q') ||
	    !r->request->has_started)
		return;
	r->request->has_started = false;
	if (strchr(job->state, 'h'))
		r->request->held_reason = "the job is held, or waits for another job";
}

enum outcome sge_read_job(
    struct arena *a, const char *native_id, struct batch_request *request, struct diags *d)
{
	struct job_reader reader = { a, request, NULL };
	struct listing details = { request->site, LIST_DETAILS, { &native_id, 1, 1 },
		.take = take_details, .context = &reader };
	struct listing states = { request->site, LIST_REQUESTS, .take = take_state,
		.context = &reader };
	struct child_result reply;
	request->has_started = true;
	if (sge_list_jobs(a, &details, &reply) && reader.number &&
	    sge_list_jobs(a, &states, &reply))
		return OUTCOME_OK;
	return report_unread_job(&reply, "do not exist", native_id, d);
}
