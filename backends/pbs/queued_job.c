/* What a job in the queue asks for, from qstat -f. */
#include "backends/pbs/cluster.h"

#define RESOURCE "Resource_List."

static void take_job(
    struct arena *a, const struct pbs_listed_job *job, struct batch_request *request)
{
	const char *state = pbs_listed_value(job, "job_state");
	const char *queue = pbs_listed_value(job, "queue");
	request_add(a, request, QUEUE_OPTION, queue,
	    (struct origin){ .text = arena_printf(a, "queue = %s", queue) });
	FOR_EACH (line, &job->lines) {
		const char *equals = strstr(*line, " = ");
		if (!equals || !string_starts_with(*line, RESOURCE))
			continue;
		const char *name = *line + strlen(RESOURCE);
		request_add(a, request, arena_strndup(a, name, (size_t)(equals - name)),
		    string_trim(a, equals + strlen(" = ")), (struct origin){ .text = *line });
	}
	if (strstr(pbs_listed_value(job, "x"), "SINGLEJOB"))
		request_add(a, request, "-n", "", (struct origin){ 0 });
	request->has_started = *state && !strchr("QHWTB", *state);
	if (*state == 'H')
		request->held_reason = "the job is held, or waits for another job";
	if (*state == 'W')
		request->held_reason = "the job waits for its start time, or for its input files";
	if (*pbs_listed_value(job, "comment"))
		request->comment = string_trim(a, pbs_listed_value(job, "comment"));
}

enum outcome pbs_request_from_listing(struct arena *a, const char *text, const char *native_id,
    struct batch_request *request, struct diags *d)
{
	struct pbs_listing listing = pbs_listing_parse(a, text);
	FOR_EACH (job, &listing) {
		if (string_equals(leading_number(a, job->id), leading_number(a, native_id))) {
			take_job(a, job, request);
			return OUTCOME_OK;
		}
	}
	diag_error(d, NOWHERE, "no-such-job", "qstat -f shows no job %s", native_id);
	diag_hint(d, "Torque hides other users' jobs from all but operators");
	return OUTCOME_NO_INPUT;
}

enum outcome pbs_read_job(
    struct arena *a, const char *native_id, struct batch_request *request, struct diags *d)
{
	struct child qstat = pbs_command(a, request->site, CHILD_ARGV("qstat", "-f", native_id));
	struct child_result result = child_run(a, &qstat);
	if (child_said(&result, "Unknown Job Id") && !strchr(native_id, '[')) {
		/* An array answers only to its id with brackets. */
		const char *array_id = arena_printf(a, "%s[]", leading_number(a, native_id));
		struct child again =
		    pbs_command(a, request->site, CHILD_ARGV("qstat", "-f", array_id));
		result = child_run(a, &again);
	}
	request->has_started = child_said(&result, "Job has finished");
	if (request->has_started)
		return OUTCOME_OK;
	if (result.exit_code != 0 && !child_said(&result, "Unauthorized Request"))
		return report_unread_job(&result, "Unknown Job Id", native_id, d);
	return pbs_request_from_listing(a, result.out, native_id, request, d);
}
