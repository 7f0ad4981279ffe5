#include "backends/sge/queued_job.h"

#include <time.h>

#include "backends/common/commands.h"
#include "backends/sge/listing.h"
#include "backends/sge/offer.h"
#include "backends/sge/options.h"

enum { MAX_LINES_QUOTED = 3 };

struct job_reader {
	struct arena *arena;
	struct batch_request *request;
	const char *number; /* NULL until the job has been listed */
};

static void take_details(void *context, const struct listed_job *job)
{
	static const struct config_entry options[] = { { "hard_resource_list", "-l" },
		{ "hard_queue_list", "-q" }, { "parallel_environment", "-pe" },
		{ "master_hard_queue_list", "-masterq" }, { "project", "-P" }, { "ar_id", "-ar" },
		{ "checkpoint_object", "-ckpt" }, { "master_hard_resource_list", "-scope" },
		{ "slave_hard_resource_list", "-scope" }, { "slave_hard_queue_list", "-scope" } };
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
	const char *error = config_value(&job->attributes, "error_reason");
	const char *start = config_value(&job->attributes, "execution_time");
	int64_t now_epoch_s = time(NULL);
	r->request->owner = (struct owner){ .name = arena_strdup(a, job->owner), .id = -1 };
	strings_add(a, &r->request->owner.groups, arena_strdup(a, job->group));
	r->request->waited_s = now_epoch_s - job->submitted_epoch_s;
	if (error)
		request_add_said(a, r->request, VERDICT_LATER,
		    arena_printf(a, "mend that, and then qmod -cj %s", r->number),
		    arena_printf(a, "the job is in error: %s", error))
		    ->until = "its error is cleared";
	else if (start && listed_epoch_s(start) > now_epoch_s)
		cause_set_until(a,
		    request_add_said(a, r->request, VERDICT_LATER, "wait",
		        arena_printf(a, "the job may not start before %s", start)),
		    listed_epoch_s(start), now_epoch_s);
}

/* It is the last of the details, and has a line for each reason. */
static void take_scheduling_info(
    struct arena *a, const char *details, struct batch_request *request)
{
	static const char mark[] = "\nscheduling info:";
	const char *info = strstr(details, mark);
	struct strings lines = strings_split(a, info ? info + strlen(mark) : "", "\n");
	FOR_EACH (line, &lines) {
		const char *reason = string_trim(a, *line);
		if (*reason && !strstr(reason, "is turned off") &&
		    !strings_contain(&request->remarks, reason))
			strings_add(a, &request->remarks, reason);
	}
}

/* The queue that the line is about; NULL if it names none. */
static const char *queue_in(struct arena *a, const char *line)
{
	static const char *const marks[] = { "queue \"", "queue instance \"" };
	for (size_t i = 0; i < COUNT_OF(marks); i++) {
		const char *mark = strstr(line, marks[i]);
		if (mark)
			return text_before(a, mark + strlen(marks[i]), "@\"");
	}
	return NULL;
}

const char *sge_comment_on(const struct sge_job *job, const char *queue_name)
{
	struct arena *a = job->assessment->arena;
	struct strings lines = { 0 };
	/* Lines on the job itself come before those that the scheduler writes for every job. */
	for (int is_general = 0; is_general <= 1; is_general++) {
		FOR_EACH (line, &job->assessment->request->remarks) {
			const char *queue = queue_in(a, *line);
			if (string_starts_with(*line, "queue instance") == is_general &&
			    lines.count < MAX_LINES_QUOTED &&
			    (!queue ||
			        (queue_name ? string_equals(queue, queue_name)
			                    : sge_job_may_use(job, queue))))
				strings_add(a, &lines, *line);
		}
	}
	return lines.count ? strings_join(a, &lines, "; ") : NULL;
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
		request_add_hold(r->arena, r->request);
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
	if (sge_list_jobs(a, &details, &reply) && reader.number) {
		take_scheduling_info(a, reply.out, request);
		if (sge_list_jobs(a, &states, &reply))
			return OUTCOME_OK;
	}
	return report_unread_job(&reply, "do not exist", native_id, d);
}
