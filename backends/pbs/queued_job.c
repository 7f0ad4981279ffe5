#include "backends/pbs/queued_job.h"

#include "backends/common/commands.h"
#include "backends/pbs/listing.h"

struct job_reader {
	struct arena *arena;
	struct batch_request *request;
	const char *number;
	bool is_found;
};

static void take_job(void *context, const struct listed_job *job)
{
	struct job_reader *r = context;
	struct arena *a = r->arena;
	struct batch_request *request = r->request;
	if (r->is_found || !string_equals(job->number, r->number))
		return;
	r->is_found = true;
	request_add(a, request, "-q", arena_strdup(a, job->queue),
	    (struct origin){ .text = arena_printf(a, "queue = %s", job->queue) });
	FOR_EACH (resource, &job->resources)
		request_add(a, request, arena_strdup(a, resource->name),
		    arena_strdup(a, resource->value),
		    (struct origin){ .text = arena_printf(a, "Resource_List.%s = %s",
		                         resource->name, resource->value) });
	if (strstr(config_text(&job->attributes, "x"), "SINGLEJOB"))
		request_add(a, request, "-n", "", (struct origin){ 0 });
	request->has_started = *job->state && !strchr("QHWTB", *job->state);
	if (*job->state == 'H')
		request_add_hold(a, request);
	if (*job->state == 'W')
		request_add_said(a, request, VERDICT_LATER, "wait",
		    "the job waits for its start time, or for its input files");
	if (*job->reason)
		request->comment = arena_strdup(a, job->reason);
}

static enum outcome report_unlisted(const char *native_id, struct diags *d)
{
	diag_error(d, NOWHERE, "no-such-job", "qstat -f shows no job %s", native_id);
	diag_hint(d, "Torque hides other users' jobs from all but operators");
	return OUTCOME_NO_INPUT;
}

enum outcome pbs_request_from_listing(struct arena *a, const char *text, const char *native_id,
    struct batch_request *request, struct diags *d)
{
	struct job_reader reader = { a, request, leading_number(a, native_id), false };
	pbs_list_text(a,
	    &(struct listing){ .kind = LIST_DETAILS, .take = take_job, .context = &reader }, text);
	return reader.is_found ? OUTCOME_OK : report_unlisted(native_id, d);
}

enum outcome pbs_read_job(
    struct arena *a, const char *native_id, struct batch_request *request, struct diags *d)
{
	struct job_reader reader = { a, request, leading_number(a, native_id), false };
	const char *id = native_id;
	struct listing listing = { request->site, LIST_DETAILS, { &id, 1, 1 }, .take = take_job,
		.context = &reader };
	struct child_result reply;
	bool is_listed = pbs_list_jobs(a, &listing, &reply);
	if (!reader.is_found && child_said(&reply, "Unknown Job Id") && !strchr(native_id, '[')) {
		/* An array answers only to its id with brackets. */
		id = arena_printf(a, "%s[]", reader.number);
		is_listed = pbs_list_jobs(a, &listing, &reply);
	}
	if (reader.is_found)
		return OUTCOME_OK;
	request->has_started = child_said(&reply, "Job has finished");
	if (request->has_started)
		return OUTCOME_OK;
	if ((is_listed && reply.exit_code == 0) || child_said(&reply, "Unauthorized Request"))
		return report_unlisted(native_id, d);
	return report_unread_job(&reply, "Unknown Job Id", native_id, d);
}
