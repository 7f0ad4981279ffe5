#include "backends/slurm/queue.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "backends/slurm/listing.h"
#include "store/result.h"

enum { IDS_PER_QUERY = 2000, SHELL_SIGNAL_BASE = 128 };

/* "CODE:SIGNAL", or the raw wait status that older versions of squeue print. */
static int shell_exit_code(const char *text)
{
	char *end;
	int first = (int)strtol(text, &end, 10);
	int code = *end == ':' ? first : WEXITSTATUS(first);
	int signal_number = *end == ':' ? (int)strtol(end + 1, NULL, 10) : WTERMSIG(first);
	return signal_number ? SHELL_SIGNAL_BASE + signal_number : code;
}

static struct task_report report_of_state(struct arena *a, const struct record *record,
    const char *state, const char *exit_text, const char *reason)
{
	static const char *const ends_by_slurm[] = { "NODE_FAIL", "BOOT_FAIL", "PREEMPTED",
		"DEADLINE" };
	int exit_code = shell_exit_code(exit_text);
	if (string_equals(state, "COMPLETED") ||
	    (string_equals(state, "FAILED") && exit_code && !strstr(reason, "Launch")))
		return report_of_exit(exit_code);
	if (string_equals(state, "FAILED"))
		return report_of_verdict(STATE_FAILED,
		    arena_printf(
		        a, "Slurm could not run it: %s", *reason ? reason : "no reason is given"));
	if (string_starts_with(state, "CANCELLED"))
		return report_of_verdict(
		    STATE_CANCELLED, "cancelled from outside, as scancel does");
	if (string_equals(state, "TIMEOUT"))
		return report_of_verdict(STATE_FAILED, reason_wall_time(a, record));
	if (string_equals(state, "OUT_OF_MEMORY"))
		return report_of_verdict(STATE_FAILED, reason_memory(a, record->ram_mib));
	for (size_t i = 0; i < COUNT_OF(ends_by_slurm); i++)
		if (string_equals(state, ends_by_slurm[i]))
			return report_of_verdict(
			    STATE_FAILED, arena_printf(a, "Slurm ended it: %s", state));

	struct task_report live = { .status.state = STATE_RUNNING };
	if (string_equals(state, "SUSPENDED") || string_equals(state, "STOPPED")) {
		live.status.reason = "suspended";
	} else if (string_equals(state, "RESV_DEL_HOLD")) {
		live.status = (struct task_status){ .state = STATE_HELD,
			.is_stuck = true,
			.reason = "its reservation was deleted" };
	} else if (string_equals(state, "PENDING") || string_starts_with(state, "REQUEUE") ||
	    string_equals(state, "SPECIAL_EXIT")) {
		live.status.is_stuck =
		    strstr(reason, "requeued held") || string_equals(state, "SPECIAL_EXIT");
		live.status.state = live.status.is_stuck || string_starts_with(reason, "JobHeld")
		    ? STATE_HELD
		    : STATE_PENDING;
		live.status.reason = *reason ? reason : NULL;
	}
	return live;
}

static void take_state(void *context, const struct listed_job *listed)
{
	const struct query_batch *batch = context;
	const struct status_queries *queries = batch_queries_about(batch, listed->number);
	if (!queries->count)
		return;
	struct listed_job job = *listed;
	struct task_report report = report_of_state(batch->arena, queries->items[0]->record,
	    job.state, config_text(&job.attributes, "exit_code"), job.reason);
	if (report.status.state < STATE_RUNNING)
		job.host = ""; /* a requeued job still shows its last */
	batch_add_report(batch, &job, report);
}

static void answer_queries(struct arena *a, const struct site *site,
    const struct status_queries *queries, enum listing_kind kind)
{
	struct query_batch batch;
	for (size_t next = 0; queries_next_batch(a, queries, IDS_PER_QUERY, &next, &batch);) {
		struct listing listing = { site, kind, .take = take_state, .context = &batch };
		struct child_result reply;
		FOR_EACH (query, &batch.queries)
			strings_add(
			    a, &listing.ids, leading_number(a, (*query)->record->native_id));
		if (slurm_list_jobs(a, &listing, &reply))
			continue;
		bool has_no_accounting = kind == LIST_ENDED &&
		    (reply.end == CHILD_NOT_STARTED ||
		        child_said(&reply, "accounting storage is disabled"));
		if (!has_no_accounting)
			queries_fail(&batch.queries, reply.words);
	}
}

void slurm_query(struct arena *a, const struct site *site, const struct status_queries *queries)
{
	answer_queries(a, site, queries, LIST_STATES);
}

void slurm_query_accounting(struct arena *a, const struct site *site, struct status_query *query)
{
	answer_queries(a, site, &(struct status_queries){ &query, 1, 1 }, LIST_ENDED);
}
