#include "backends/mesos/query.h"

#include <inttypes.h>

#include "backends/common/commands.h"
#include "backends/common/queries.h"
#include "backends/mesos/calls.h"
#include "backends/mesos/master.h"
#include "backends/mesos/sandbox.h"
#include "backends/mesos/tasks.h"
#include "base/json_path.h"

/* For more jobs than this, one listing of the cluster is cheaper than one of each. */
enum { MAX_SINGLE_QUERIES = 8 };

struct crew {
	const struct mesos_task *lead;
	const struct mesos_task *troubled_holder;
	int64_t troubled_rank;
};

/* By how well it explains a job's end. A teardown kills every task, so that says little. */
enum trouble { TROUBLE_NONE, TROUBLE_UNREACHABLE, TROUBLE_KILLED, TROUBLE_FAILED };

static enum trouble trouble_of(const struct mesos_task *task)
{
	if (!task || string_equals(task->state, "TASK_FINISHED"))
		return TROUBLE_NONE;
	if (mesos_state_is_terminal(task->state))
		return string_equals(task->state, "TASK_KILLED") ? TROUBLE_KILLED : TROUBLE_FAILED;
	return string_equals(task->state, "TASK_UNREACHABLE") ? TROUBLE_UNREACHABLE : TROUBLE_NONE;
}

static struct crew *crews_of(
    struct arena *a, const struct record *record, const struct mesos_tasks *tasks)
{
	struct crew *crews = arena_alloc(a, (size_t)record_task_total(record) * sizeof *crews);
	FOR_EACH (item, tasks) {
		int64_t task;
		int64_t rank;
		if (!mesos_task_id_parse(a, (*item)->id, &task, &rank) ||
		    task >= record_task_total(record))
			continue;
		struct crew *crew = &crews[task];
		if (!rank)
			crew->lead = *item;
		else if (trouble_of(*item) > trouble_of(crew->troubled_holder))
			*crew = (struct crew){ crew->lead, *item, rank };
	}
	return crews;
}

/* As on PBS, a job does not outlive one of its hosts. */
static struct task_report report_of_crew(
    struct arena *a, const struct record *record, const struct crew *crew)
{
	struct task_report report = report_of_task(a, record, crew->lead);
	const struct mesos_task *holder = crew->troubled_holder;
	bool is_swept = trouble_of(crew->lead) == TROUBLE_KILLED &&
	    trouble_of(holder) == TROUBLE_FAILED && !record->cancelled_epoch_s;
	if (!holder || (report.status.state != STATE_RUNNING && !is_swept))
		return report;
	const char *trouble = arena_printf(
	    a, "it has lost host %" PRId64 " (%s)", crew->troubled_rank, task_words(a, holder));
	if (mesos_state_is_terminal(holder->state))
		return report_of_verdict(STATE_FAILED, trouble);
	report.status.reason = trouble;
	return report;
}

static void answer(struct task_index *index, const struct site *site, struct status_query *query)
{
	struct arena *a = index->arena;
	const struct record *record = query->record;
	const struct mesos_tasks *tasks = tasks_of(index, record->native_id);
	struct launch launch = launch_of(a, record);
	struct crew *crews = crews_of(a, record, tasks);
	FOR_EACH (task, tasks)
		if (trouble_of(*task) != TROUBLE_NONE && !query->failure)
			query->failure = tasks_add_reasons(index);

	for (int64_t task = 0; task < record_task_total(record) && !query->failure; task++) {
		const struct lead *lead = task < (int64_t)launch.count ? &launch.items[task] : NULL;
		struct task_report report;
		if (lead && *lead->refusal)
			report = report_of_verdict(
			    STATE_FAILED, arena_printf(a, "it did not start: %s", lead->refusal));
		else if (crews[task].lead)
			report = report_of_crew(a, record, &crews[task]);
		else
			continue;
		/* Where Mesos has lost the exit code, only the sandbox can tell how the job ended.
		 */
		const char *problem = job_state_is_final(report.status.state)
		    ? sandbox_fetch_result(a, site, record, &launch, task)
		    : NULL;
		if (problem && !report.is_verdict && !record->cancelled_epoch_s &&
		    string_equals(crews[task].lead->reason, "REASON_EXECUTOR_TERMINATED"))
			report.status = (struct task_status){ .reason = problem };
		report.task = task;
		report.status.host = lead ? lead->host : NULL;
		VECTOR_PUSH(a, &query->reports, report);
	}
}

void mesos_query(struct arena *a, const struct site *site, const struct status_queries *queries)
{
	struct diags problems = { .arena = a };
	struct task_index index = { a, mesos_master(a, site, &problems), .by_framework.arena = a,
		.by_full_id.arena = a };
	const char *failure = index.master ? NULL : diags_summary(&problems);
	if (!failure && queries->count > MAX_SINGLE_QUERIES)
		failure = tasks_read(&index, NULL);
	FOR_EACH (query, queries) {
		const char *framework_id = (*query)->record->native_id;
		if (!failure && !tasks_of(&index, framework_id)->count)
			failure = tasks_read(&index, framework_id);
	}
	if (failure) {
		queries_fail(queries, failure);
		return;
	}
	FOR_EACH (query, queries)
		answer(&index, site, *query);
}

static const json_t *find_by_id(const json_t *items, const char *id)
{
	JSON_FOR_EACH (item, (json_t *)items)
		if (string_equals(json_text_at(item, "id"), id))
			return item;
	return NULL;
}

/* The master filters its listings by its ACLs without a word. */
static bool is_hidden(
    struct arena *a, const struct site *site, const json_t *state, const char *framework_id)
{
	const json_t *framework = find_by_id(json_at(state, "frameworks"), framework_id);
	return framework ? mesos_count_tasks(a, framework).hides_tasks
	                 : mesos_has_framework(a, site, framework_id);
}

static const char *why_unseen(const json_t *state, const struct lead *lead, bool is_job_hidden)
{
	if (!find_by_id(json_at(state, "slaves"), lead->agent_id))
		return "its agent has not returned to the master; the job may still be running";
	return is_job_hidden
	    ? "the master has the job, but its ACLs hide the tasks from this account"
	    : NULL;
}

/* A master that has restarted knows no task until its agent returns. */
static void look_for_agents(struct arena *a, const struct site *site, struct status_query *query)
{
	const struct record *record = query->record;
	struct launch launch = launch_of(a, record);
	struct diags problems = { .arena = a };
	if (!launch.count || record->cancelled_epoch_s)
		return;
	json_t *state = mesos_fetch_state(a, site, &(enum outcome){ 0 }, &problems);
	query->failure = state ? NULL : diags_summary(&problems);
	bool is_job_hidden = state && is_hidden(a, site, state, launch.framework_id);
	for (int64_t task = 0; state && task < (int64_t)launch.count; task++) {
		const struct lead *lead = &launch.items[task];
		bool is_reported = false;
		FOR_EACH (report, &query->reports)
			is_reported |= report->task == task;
		if (is_reported)
			continue;
		sandbox_fetch_result(a, site, record, &launch, task);
		const char *reason = why_unseen(state, lead, is_job_hidden);
		if (reason)
			VECTOR_PUSH(a, &query->reports,
			    (struct task_report){
			        task, .status = { .host = lead->host, .reason = reason } });
	}
	json_decref(state);
}

void mesos_query_accounting(
    struct arena *a, const struct site *site, const struct status_queries *queries)
{
	FOR_EACH (query, queries)
		look_for_agents(a, site, *query);
}

enum search mesos_find(struct arena *a, const struct site *site, struct record *record,
    struct name_set *tag_lists, struct diags *d)
{
	(void)tag_lists;
	struct launch launch = launch_of(a, record);
	if (!launch.count)
		return SEARCH_ABSENT;
	json_t *state = mesos_fetch_state(a, site, &(enum outcome){ 0 }, d);
	if (!state)
		return SEARCH_FAILED;
	const json_t *framework = find_by_id(json_at(state, "frameworks"), launch.framework_id);
	if (!framework)
		framework = find_by_id(json_at(state, "completed_frameworks"), launch.framework_id);

	/* A master that never lost sight of the framework has seen all that it launched. */
	struct task_counts counts = mesos_count_tasks(a, framework);
	bool is_proof = framework && !counts.hides_tasks &&
	    !json_is_true(json_at(framework, "connected")) &&
	    !json_is_true(json_at(framework, "recovered"));
	/* Else, once the agents are back, the start marker in a shared spool settles it. */
	bool are_agents_back = true;
	FOR_EACH (lead, &launch)
		are_agents_back &= find_by_id(json_at(state, "slaves"), lead->agent_id) != NULL;
	enum search search = is_proof || (!framework && record->is_shared && are_agents_back)
	    ? SEARCH_ABSENT
	    : SEARCH_FAILED;
	if (counts.leads) {
		record->native_id = launch.framework_id;
		search = SEARCH_FOUND;
	}
	json_decref(state);
	return search;
}

/*
 * A master that has restarted learns of a framework from its agents. Until then a teardown finds
 * nothing, and the job would run on. Once the master has given up on an agent, so do we.
 */
static bool check_reach(
    struct arena *a, const struct site *site, const struct record *record, struct diags *d)
{
	struct launch launch = launch_of(a, record);
	if (record->ended.count || !launch.count)
		return true;
	json_t *state =
	    mesos_fetch_state(a, site, &(enum outcome){ 0 }, &(struct diags){ .arena = a });
	bool is_known = !state || find_by_id(json_at(state, "frameworks"), launch.framework_id) ||
	    find_by_id(json_at(state, "completed_frameworks"), launch.framework_id);
	const char *awaited_host = NULL;
	const char *lost_host = NULL;
	FOR_EACH (lead, &launch) {
		if (find_by_id(json_at(state, "recovered_slaves"), lead->agent_id))
			awaited_host = lead->host;
		else if (!find_by_id(json_at(state, "slaves"), lead->agent_id))
			lost_host = lead->host;
	}
	json_decref(state);
	if (!is_known && awaited_host)
		return diag_error(d, NOWHERE, "scheduler-unavailable",
		    "the master has restarted, and cannot end the job until %s returns to it",
		    awaited_host);
	if (!is_known && lost_host)
		diag_note(d, NOWHERE, "scheduler-notice",
		    "the master knows neither the job nor %s; if that returns, run cebatch sweep",
		    lost_host);
	return true;
}

enum outcome mesos_control(struct arena *a, const struct site *site, const struct record *record,
    enum action action, struct diags *d)
{
	if (action != ACTION_CANCEL) {
		diag_error(d, NOWHERE, "not-supported",
		    "Mesos has no queue, so it cannot hold or release a job");
		return OUTCOME_REFUSED;
	}
	if (!check_reach(a, site, record, d))
		return OUTCOME_TRY_LATER;
	struct http_service *master = mesos_master(a, site, d);
	return master ? mesos_teardown(a, master, record->native_id, d) : OUTCOME_BAD_SITE;
}
