#include "backends/slurm/queue.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backends/common/commands.h"
#include "backends/common/start_log.h"
#include "backends/slurm/listing.h"
#include "store/result.h"

enum {
	IDS_PER_QUERY = 2000,
	MAX_SINGLE_LOOKS = 10,
	SHELL_SIGNAL_BASE = 128,
	LAUNCH_FAILURE_SIGNAL = 53
};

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
	bool is_launch_failure =
	    strstr(reason, "Launch") || exit_code == SHELL_SIGNAL_BASE + LAUNCH_FAILURE_SIGNAL;
	if (string_equals(state, "COMPLETED") ||
	    (string_equals(state, "FAILED") && exit_code && !is_launch_failure))
		return report_of_exit(exit_code);
	if (string_equals(state, "FAILED"))
		return report_of_verdict(STATE_FAILED,
		    arena_printf(a, "Slurm could not run it: %s%s",
		        *reason ? reason : "no reason is given",
		        is_launch_failure && record->is_shared ? "; " HINT_SPOOL_UNSEEN : ""));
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

/* Each row of the accounting is one run, and Slurm dates a rerun from the end of the run before. */
struct run_end {
	const struct status_query *query;
	int64_t epoch_s;
};

struct state_reader {
	struct query_batch *batch;
	bool is_history;
	struct {
		VECTOR_OF(struct run_end);
	} run_ends;
};

static bool follows_a_run(
    const struct state_reader *r, const struct status_query *query, const struct listed_job *job)
{
	FOR_EACH (end, &r->run_ends)
		if (end->query == query &&
		    llabs(end->epoch_s - job->submitted_epoch_s) <= CLOCK_SKEW_S)
			return true;
	return false;
}

static void take_row(struct state_reader *r, struct status_query *query, struct listed_job job)
{
	struct arena *a = r->batch->arena;
	if (job.restart_count || follows_a_run(r, query, &job))
		job.submitted_epoch_s = 0;
	if (!query_is_about(query, &job, r->is_history))
		return;
	if (r->is_history &&
	    (string_equals(job.state, "REQUEUED") || string_equals(job.state, "NODE_FAIL") ||
	        string_equals(job.state, "PREEMPTED")))
		VECTOR_PUSH(a, &r->run_ends,
		    (struct run_end){
		        query, listed_epoch_s(config_text(&job.attributes, "EndTime")) });

	struct task_report report = report_of_state(
	    a, query->record, job.state, config_text(&job.attributes, "exit_code"), job.reason);
	/* The accounting keeps a job that the controller has lost as it last saw it, for ever. */
	if (r->is_history && !job_state_is_final(report.status.state))
		return;
	if (report.status.state < STATE_RUNNING)
		job.host = ""; /* a requeued job still shows its last */
	report.status.runs = job.restart_count + (*job.host != '\0');
	query_add_report(a, query, &job, report);
}

static void take_state(void *context, const struct listed_job *job)
{
	struct state_reader *r = context;
	FOR_EACH (query, batch_queries_about(r->batch, job->number))
		take_row(r, *query, *job);
}

void slurm_take_state(void *context, const struct listed_job *job)
{
	take_state(&(struct state_reader){ .batch = context }, job);
}

static void answer_queries(struct arena *a, struct listing listing,
    const struct status_queries *queries, size_t max_batch_count)
{
	struct query_batches batches = queries_in_batches(a, queries, max_batch_count);
	FOR_EACH (batch, &batches) {
		struct state_reader reader = { *batch, .is_history = listing.kind == LIST_ENDED };
		listing.ids = (*batch)->numbers;
		listing.place = (*batch)->place;
		listing.take = take_state;
		listing.context = &reader;
		listing.has_arrays = false;
		FOR_EACH (query, &(*batch)->queries)
			listing.has_arrays |= (*query)->record->task_count > 1;
		struct child_result reply;
		if (slurm_list_jobs(a, &listing, &reply))
			continue;
		bool has_no_accounting = reader.is_history &&
		    (reply.end == CHILD_NOT_STARTED ||
		        child_said(&reply, "accounting storage is disabled"));
		if (!has_no_accounting)
			queries_fail(&(*batch)->queries, reply.words);
	}
}

void slurm_query(struct arena *a, const struct site *site, const struct status_queries *queries)
{
	struct listing listing = { site, .kind = LIST_STATES };
	FOR_EACH (query, queries)
		listing.is_of_other_accounts |= !(*query)->record->key && geteuid() == 0;
	answer_queries(
	    a, listing, queries, listing.is_of_other_accounts ? IDS_PER_QUERY : SIZE_MAX);
	if (listing.is_of_other_accounts || queries->count == 1)
		return;

	/* The account's list does not show that a number has gone to another account's job. */
	struct status_queries missing = { 0 };
	FOR_EACH (entry, queries) {
		struct status_query *query = *entry;
		if (!query->reports.count && !query->failure && !query->is_taken &&
		    !query->record->cancelled_epoch_s && !query->record->missing_epoch_s &&
		    missing.count < MAX_SINGLE_LOOKS)
			VECTOR_PUSH(a, &missing, query);
	}
	answer_queries(a, listing, &missing, 1);
}

void slurm_query_accounting(
    struct arena *a, const struct site *site, const struct status_queries *queries)
{
	answer_queries(a, (struct listing){ site, .kind = LIST_ENDED }, queries, IDS_PER_QUERY);
}
