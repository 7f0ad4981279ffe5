#include "backends/sge/queue.h"

#include <string.h>

#include "backends/sge/listing.h"

#define IN_ERROR "in error state (Eqw): "

static struct task_status status_of_letters(const char *letters)
{
	if (strchr(letters, 'E'))
		return (struct task_status){ .state = STATE_HELD,
			.is_stuck = true,
			.reason = IN_ERROR "no reason is given" };
	if (!strpbrk(letters, "rtsST"))
		return (struct task_status){ .state = strchr(letters, 'h') ? STATE_HELD
			                                                   : STATE_PENDING };
	struct task_status running = { .state = STATE_RUNNING };
	if (strchr(letters, 'd'))
		running.reason = "being deleted";
	else if (strpbrk(letters, "sST"))
		running.reason = "suspended";
	return running;
}

static void take_state(void *batch, const struct listed_job *job)
{
	const struct status_queries *queries = batch_queries_about(batch, job->id);
	if (strchr(job->state, 'z')) {
		FOR_EACH (query, queries)
			(*query)->has_left = true;
	} else if (queries->count) {
		batch_add_report(
		    batch, job, (struct task_report){ .status = status_of_letters(job->state) });
	}
}

static void take_error_reason(void *context, const struct listed_job *job)
{
	const struct query_batch *batch = context;
	const char *words = config_value(&job->attributes, "error reason");
	const char *reason = words ? arena_printf(batch->arena, IN_ERROR "%s", words) : NULL;
	FOR_EACH (query, batch_queries_about(batch, job->id))
		FOR_EACH (report, &(*query)->reports)
			if (report->status.is_stuck && reason)
				report->status.reason = reason;
}

static bool has_stuck_task(const struct status_query *query)
{
	FOR_EACH (report, &query->reports)
		if (report->status.is_stuck)
			return true;
	return false;
}

void sge_query(struct arena *a, const struct site *site, const struct status_queries *queries)
{
	struct query_batch batch;
	size_t next = 0;
	if (!queries_next_batch(a, queries, SIZE_MAX, &next, &batch))
		return;
	struct listing states = { site, LIST_STATES, .take = take_state, .context = &batch };
	FOR_EACH (query, queries)
		states.is_of_other_accounts |= !(*query)->record->key;
	struct child_result reply;
	if (!sge_list_jobs(a, &states, &reply)) {
		queries_fail(queries, reply.words);
		return;
	}
	FOR_EACH (query, queries) {
		if (!has_stuck_task(*query))
			continue;
		struct listing details = { site, LIST_DETAILS, .take = take_error_reason,
			.context = &batch };
		strings_add(a, &details.ids, leading_number(a, (*query)->record->native_id));
		sge_list_jobs(a, &details, &reply);
	}
}
