#include "jobs/observe.h"

#include <time.h>

#include "base/files.h"
#include "base/host_list.h"
#include "base/name_set.h"
#include "base/units.h"
#include "jobs/outputs.h"
#include "jobs/submit.h"
#include "jobs/verdict.h"
#include "store/run_facts.h"

/* A server is asked for a day only, since each look costs a request. */
static bool take_late_result(
    struct arena *a, const struct site *site, struct record *record, int64_t task)
{
	struct task_status *stored = &record->ended.items[task];
	if (stored->has_result || stored->state == STATE_DONE)
		return false;
	if (record->remote_prefix && time(NULL) - record->ended_epoch_s < DAY_S)
		outputs_fetch_result(a, site, record, task);
	struct result result = result_read(a, record, task);
	if (result.weight < RESULT_LIMIT)
		return false;
	*stored = result.status;
	stored->is_settled = true;
	return true;
}

static void recall_end(struct arena *a, const struct site *site, struct job_status *job)
{
	struct record *record = job->record;
	record->fetched_results = arena_alloc(a, record->ended.count * sizeof(const char *));
	for (int64_t task = 0; task < record_task_total(record); task++)
		job->has_news |= take_late_result(a, site, record, task);
	job->tasks = record->ended;
	job->whole = verdict_of_job(a, record, &job->tasks);
	if (job->has_news) {
		run_facts_complete(a, record);
		job_note_hosts(a, job);
	}
}

/* Returns NULL if there is nothing to ask a scheduler, and the status is set. */
static struct evidence *open_case(
    struct arena *a, const struct site *site, struct job_status *job, struct name_set *tag_lists)
{
	struct record *record = job->record;
	*job = (struct job_status){ .record = record,
		.wants_node_states = job->wants_node_states,
		.listings = job->listings };
	if (record->damage) {
		job->whole.reason = record->damage;
		job->has_failed_query = true;
		return NULL;
	}
	if (record->ended.count) {
		recall_end(a, site, job);
		return NULL;
	}
	struct evidence evidence = { record, backend_named(record->backend),
		.wants_node_states = job->wants_node_states, .listings = job->listings };
	if (!evidence.backend) {
		job->whole.reason = "there is no such back end";
		return NULL;
	}
	struct diags problems = { .arena = a };
	job->has_news = !record->native_id &&
	    submit_trace_among(a, site, record, tag_lists, &problems) == SEARCH_FOUND;
	if (!record->native_id) {
		job->has_failed_query = problems.error_count > 0;
		job->whole.reason = "its submission was cut short; repeat it with the same --id";
		return NULL;
	}
	return arena_copy(a, &evidence, sizeof evidence);
}

/* A job's status names only its first host. The wrapper lists that one first, and then the rest. */
static struct strings other_hosts(struct arena *a, const struct record *record, int64_t task)
{
	struct strings others = { 0 };
	const char *text = record->cores > 1 && record->key
	    ? file_read_owned(
	          a, task_file(a, record, task, "hosts"), record->store->owner, MIB_BYTES)
	    : NULL;
	struct strings lines = strings_split(a, text ? text : "", "\n");
	FOR_EACH (line, &lines)
		if (!string_equals(*line, lines.items[0]))
			strings_add(a, &others, *line);
	return others;
}

bool job_note_hosts(struct arena *a, const struct job_status *job)
{
	struct strings *hosts = &job->record->hosts;
	struct name_set known = { .arena = a };
	size_t count_before = hosts->count;
	FOR_EACH (host, hosts)
		name_set_put(&known, host_short_name(a, *host), hosts);
	FOR_EACH (task, &job->tasks) {
		if (!task->host || !*task->host)
			continue;
		if (!name_set_put(&known, host_short_name(a, task->host), hosts))
			strings_add(a, hosts, task->host);
		struct strings others = other_hosts(a, job->record, task - job->tasks.items);
		FOR_EACH (host, &others)
			if (!name_set_put(&known, host_short_name(a, *host), hosts))
				strings_add(a, hosts, *host);
	}
	return hosts->count > count_before;
}

/* A job that is killed may leave no word of where and when it ran, so that is kept beforehand. */
static void note_run(struct arena *a, struct job_status *job)
{
	struct record *record = job->record;
	const struct task_report *report = job->evidence->tasks[0].report;
	if (!job->evidence->has_unlisted_start)
		job->has_news |= job_note_hosts(a, job);
	/* A job may wait in several of Slurm's partitions. */
	if (!record->queue && report && report->queue && !strchr(report->queue, ',')) {
		record->queue = report->queue;
		job->has_news = true;
	}
	if (!record->run.started_epoch_s && job->whole.state == STATE_RUNNING) {
		record->run.started_epoch_s =
		    record->is_shared ? run_facts_first_start(a, record) : time(NULL);
		job->has_news |= record->run.started_epoch_s != 0;
	}
	if (job_state_is_final(job->whole.state))
		run_facts_complete(a, record);
}

static void note_progress(struct job_status *job, bool is_waiting)
{
	struct record *record = job->record;
	struct record before = *record;
	if (is_waiting != (record->missing_epoch_s != 0))
		record->missing_epoch_s = is_waiting ? time(NULL) : 0;
	if (job_state_is_final(job->whole.state) != (record->ended_epoch_s != 0))
		record->ended_epoch_s = record->ended_epoch_s ? 0 : time(NULL);
	if (job->whole.is_settled)
		record->ended = job->tasks;
	job->has_news |= record->ended.count || record->missing_epoch_s != before.missing_epoch_s ||
	    record->ended_epoch_s != before.ended_epoch_s;
}

static bool has_left_queue(const struct evidence *e)
{
	for (int64_t task = 0; task < record_task_total(e->record); task++)
		if (!task_is_in_queue(&e->tasks[task]))
			return true;
	return false;
}

static void conclude(struct arena *a, const struct site *site, struct job_status *job)
{
	struct record *record = job->record;
	/* Since the record was read, another process may have cancelled the job, or settled it. */
	const struct record *stored =
	    has_left_queue(job->evidence) ? record_reload(a, record) : NULL;
	if (stored && stored->ended.count &&
	    stored->submitted_epoch_s == record->submitted_epoch_s) {
		*record = *stored;
		job->evidence = NULL;
		job->has_news = false;
		recall_end(a, site, job);
		return;
	}
	if (stored)
		evidence_note_cancelling(job->evidence, stored);

	bool has_waited = record->missing_epoch_s &&
	    time(NULL) - record->missing_epoch_s >= site->site_settle_seconds.number;
	bool is_waiting = false;
	for (int64_t task = 0; task < record_task_total(record); task++) {
		struct task_verdict verdict = verdict_of_task(a, job->evidence, task, has_waited);
		VECTOR_PUSH(a, &job->tasks, verdict.status);
		is_waiting |= verdict.is_waiting;
		job->has_failed_query |= verdict.has_failed_query;
		job->may_still_run |= verdict.may_still_run;
	}
	job->whole = verdict_of_job(a, record, &job->tasks);
	if (record->key && !job->has_failed_query) {
		note_run(a, job);
		note_progress(job, is_waiting);
	}
}

void jobs_observe(struct arena *a, const struct site *site, struct job_status *jobs, size_t count)
{
	struct evidence_list open = { 0 };
	struct name_set tag_lists = { .arena = a };
	for (size_t i = 0; i < count; i++) {
		struct evidence *evidence = open_case(a, site, &jobs[i], &tag_lists);
		jobs[i].evidence = evidence;
		if (evidence)
			VECTOR_PUSH(a, &open, evidence);
	}
	evidence_gather(a, site, &open);
	for (size_t i = 0; i < count; i++)
		if (jobs[i].evidence)
			conclude(a, site, &jobs[i]);
}
