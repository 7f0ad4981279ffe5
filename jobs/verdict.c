#include "jobs/verdict.h"

#include <inttypes.h>

#include "base/files.h"
#include "base/units.h"

#define REASON_ON_REQUEST "cancelled on request"
#define REASON_NO_SPOOL \
	"it did not run: its node does not see spool_dir, and cannot reach it by sftp; the " \
	"node's syslog says why"
#define REASON_LOST "the scheduler lost it"

static struct task_verdict settled(enum job_state state, const char *reason)
{
	return (struct task_verdict){ .status = {
		                          .state = state, .reason = reason, .is_settled = true } };
}

static struct task_verdict waiting(enum job_state state, const char *reason)
{
	return (struct task_verdict){ .status = { .state = state, .reason = reason },
		.is_waiting = true };
}

static struct task_verdict unanswered(const char *why)
{
	return (struct task_verdict){ .status.reason = why, .has_failed_query = true };
}

static struct task_verdict verdict_in_queue(struct arena *a, const struct task_evidence *task)
{
	struct task_status status = task->report->status;
	if (task->report->is_guess && task->has_started)
		status.state = STATE_RUNNING;
	if (task->is_on_dead_node)
		status.reason = arena_printf(a, "%s%s" REASON_DEAD_NODE ": %s",
		    status.reason ? status.reason : "", status.reason ? "; " : "", status.host);
	return (struct task_verdict){ .status = status };
}

/* NULL if the result's absence says nothing. */
static const char *why_no_result(const struct record *record, const struct task_evidence *task)
{
	if (task->result.weight || task->result.is_damaged)
		return NULL;
	if (record->remote_prefix)
		return "the job left no result at output_uri: can the nodes write there?";
	if (task->start_words)
		return "it ended on its node before the wrapper started";
	if (record->is_shared && !task->has_started)
		return "the job left nothing in spool_dir: do the nodes see it?";
	return record->is_shared ? "the job left no result in spool_dir" : NULL;
}

/* The task has left the queue, and the scheduler has said how. */
static struct task_verdict verdict_from_report(
    struct arena *a, const struct record *record, const struct task_evidence *task, bool has_waited)
{
	const struct task_report *report = task->report;
	const struct result *result = &task->result;
	const char *lack = why_no_result(record, task);
	struct task_status status = report->status;
	bool is_scheduler_limit = report->is_verdict && status.state == STATE_FAILED;

	if (task->is_cancelled && !is_scheduler_limit &&
	    (result->weight || lack || status.state != STATE_DONE))
		return settled(STATE_CANCELLED, REASON_ON_REQUEST);
	if (report->may_be_deletion && result->weight == RESULT_STOPPED)
		return settled(STATE_CANCELLED, REASON_DELETED);
	if (!report->is_verdict && result->weight) {
		status = result->status;
	} else if (status.state == STATE_DONE && lack) {
		if (!has_waited)
			return waiting(STATE_UNKNOWN, "it has ended; waiting for its result");
		status = (struct task_status){ .state = STATE_FAILED, .reason = lack };
	} else if (record->is_shared && !task->has_started && status.has_exit_code &&
	    status.exit_code == WRAPPER_EXIT_NO_SPOOL) {
		status = (struct task_status){ .state = STATE_FAILED, .reason = REASON_NO_SPOOL };
	} else if (status.state == STATE_CANCELLED && status.host && lack && !task->has_started) {
		status.reason = reason_join(
		    a, status.reason, "a node that cannot launch a job may do that too");
	} else if (status.state == STATE_FAILED && !report->is_verdict) {
		status.reason = status.reason ? status.reason : reason_exit(a, status.exit_code);
		if (lack && !task->has_started)
			status.reason = reason_join(a, status.reason, lack);
	}
	status.is_settled = true;
	return (struct task_verdict){ .status = status };
}

/* The task has left the queue, and the accounting has nothing, or nothing yet. */
static struct task_verdict verdict_without_report(
    const struct evidence *e, const struct task_evidence *task, bool has_waited)
{
	const struct record *record = e->record;
	const struct status_query *query = task->runs_in_second_copy ? &e->second_query : &e->query;
	const struct result *result = &task->result;
	bool is_over = has_waited || !e->backend->query_accounting;

	if (task->is_cancelled)
		return settled(STATE_CANCELLED, REASON_ON_REQUEST);
	if (query->is_taken && !query->has_left && !result->is_damaged) {
		struct task_verdict lost =
		    settled(STATE_FAILED, REASON_LOST ", and gave its number to another job");
		lost.may_still_run = !result->weight;
		return lost;
	}
	if (!record->key)
		return (struct task_verdict){
			.status.reason = "the scheduler and its accounting have no word of this job"
		};
	if (result->weight == RESULT_SIGNAL || (result->weight && is_over)) {
		struct task_verdict verdict = { .status = result->status, .is_waiting = true };
		verdict.status.is_settled = is_over;
		return verdict;
	}
	if (!is_over)
		return waiting(
		    STATE_UNKNOWN, "it has left the queue; waiting for its accounting record");

	if (result->is_damaged) {
		struct task_verdict verdict = waiting(
		    STATE_UNKNOWN, "its result is damaged, and there is no accounting record");
		verdict.status.is_stuck = true;
		return verdict;
	}
	if (!record->is_shared)
		return waiting(
		    STATE_FAILED, "it left the queue with no result and no accounting record");
	if (task->has_started)
		return waiting(STATE_FAILED,
		    "killed before it could record a result; there is no accounting record");
	if (query->has_left)
		return settled(STATE_CANCELLED, "removed from the queue before it started");
	struct task_verdict lost = settled(STATE_FAILED,
	    REASON_LOST " before it started, or keeps no record of its removal, or its node cannot "
	                "reach spool_dir");
	lost.may_still_run = true;
	return lost;
}

static struct task_verdict weigh(
    struct arena *a, const struct evidence *e, int64_t number, bool has_waited)
{
	const struct task_evidence *task = &e->tasks[number];
	if (evidence_is_conclusive(e, number)) {
		struct task_verdict verdict = { .status = task->result.status };
		verdict.status.is_settled = true;
		return verdict;
	}
	if (task->was_requeued && !e->spool_failure) {
		struct task_verdict requeued = settled(STATE_FAILED, REASON_REQUEUED);
		requeued.may_still_run = !task->result.weight;
		return requeued;
	}
	if (task_is_in_queue(task))
		return verdict_in_queue(a, task);
	if (e->spool_failure)
		return unanswered(e->spool_failure);
	/* The queue's word is enough, unless the result could not be fetched. */
	if (e->query.failure && (!task->report || e->record->remote_prefix))
		return unanswered(e->query.failure);
	return task->report ? verdict_from_report(a, e->record, task, has_waited)
	                    : verdict_without_report(e, task, has_waited);
}

static int64_t count_runs(struct arena *a, const struct evidence *e, int64_t number)
{
	const struct task_evidence *task = &e->tasks[number];
	if (e->record->is_shared)
		return task->has_started ? task_count_runs(a, e->record, number) : 0;
	int64_t runs = task->result.status.runs;
	if (task->report) {
		const struct task_status *reported = &task->report->status;
		bool has_run = reported->state == STATE_RUNNING || reported->has_exit_code;
		runs = larger_of(runs, larger_of(reported->runs, has_run));
	}
	return runs;
}

/* A job that stages says at its start where it would leave its output, and takes that back once it
 * has sent it. */
static void name_unsent_output(
    struct arena *a, const struct record *record, int64_t number, struct task_status *status)
{
	const char *place = file_read_link(a, task_file(a, record, number, "unsent"));
	if (!place)
		return;
	if (status->has_result) {
		status->reason =
		    reason_join(a, status->reason, arena_printf(a, "the output is in %s", place));
	} else if (status->has_exit_code && status->exit_code == WRAPPER_EXIT_UNSENT) {
		status->has_exit_code = false;
		status->reason =
		    arena_printf(a, "its output could not be sent back, and is in %s", place);
	} else {
		status->reason = reason_join(a, status->reason,
		    arena_printf(a, "output that it could not send back would be in %s", place));
	}
}

struct task_verdict verdict_of_task(
    struct arena *a, const struct evidence *e, int64_t number, bool has_waited)
{
	const struct task_evidence *task = &e->tasks[number];
	struct task_verdict verdict = weigh(a, e, number, has_waited);
	struct task_status *status = &verdict.status;
	if (task->start_words && *task->start_words && !e->record->cancelled_epoch_s &&
	    (job_state_is_final(status->state) || status->is_stuck))
		status->reason = reason_join(
		    a, status->reason, arena_printf(a, "the node printed: %s", task->start_words));
	status->runs = count_runs(a, e, number);
	status->has_result = task->result.weight != RESULT_NONE;
	if (task->has_started && job_state_is_final(status->state) && status->state != STATE_DONE)
		name_unsent_output(a, e->record, number, status);
	if (!status->host && job_state_is_final(status->state))
		status->host = task->report && task->report->status.host ? task->report->status.host
		                                                         : task->result.status.host;
	return verdict;
}

struct task_status verdict_of_job(
    struct arena *a, const struct record *record, const struct task_statuses *tasks)
{
	static const enum job_state precedence[] = { STATE_RUNNING, STATE_PENDING, STATE_HELD,
		STATE_UNKNOWN, STATE_FAILED, STATE_CANCELLED, STATE_DONE };
	if (!record->task_count)
		return tasks->items[0];

	struct task_status whole = { 0 };
	struct text counts = { .arena = a };
	for (size_t i = 0; i < COUNT_OF(precedence); i++) {
		int64_t count = 0;
		FOR_EACH (task, tasks)
			if (task->state == precedence[i] && count++ == 0 && !counts.length)
				whole = *task;
		if (count)
			text_add_item(&counts, ", ",
			    arena_printf(
			        a, "%" PRId64 " %s", count, job_state_name(precedence[i])));
	}
	if (whole.reason)
		text_add_item(&counts, "; ", whole.reason);
	whole.reason = text_string(&counts);
	whole.host = NULL;
	FOR_EACH (task, tasks) {
		whole.is_settled &= task->is_settled;
		whole.runs = larger_of(whole.runs, task->runs);
	}
	return whole;
}
