#include "backends/sge/queue.h"

#include <string.h>

#include "backends/common/commands.h"
#include "backends/common/start_log.h"
#include "backends/sge/listing.h"
#include "base/files.h"
#include "store/result.h"

#define IN_ERROR "in error state (Eqw): "

enum { IDS_PER_DETAILS = 2000 };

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

/* This allows for no difference between clocks, since the tag can settle any doubt. */
static bool is_certainly_ours(
    struct arena *a, const struct record *record, const struct listed_job *job)
{
	enum job_match match = job_match(record, job);
	if (match == MATCH_SAME)
		return !record->key ||
		    (job->submitted_epoch_s >= record->submitted_epoch_s &&
		        job->submitted_epoch_s <= record->accepted_epoch_s);
	/* Of a running job qstat shows only the start. If ours has been seen running since, or
	 * our wrapper has claimed a task, it is ours. */
	return match == MATCH_UNSURE &&
	    (!job->started_epoch_s || record->run.started_epoch_s >= job->started_epoch_s ||
	        (record->is_shared &&
	            file_changed_epoch_s(path_join(a, record->job_dir, "run")) >=
	                job->started_epoch_s));
}

void sge_take_state(void *context, const struct listed_job *job)
{
	const struct query_batch *batch = context;
	FOR_EACH (entry, batch_queries_about(batch, job->id)) {
		struct status_query *query = *entry;
		if (strchr(job->state, 'z')) {
			query->has_left |= query_is_about(query, job, true);
			continue;
		}
		query->is_in_doubt |= !query_is_about(query, job, false) ||
		    !is_certainly_ours(batch->arena, query->record, job);
		query_add_report(batch->arena, query, job,
		    (struct task_report){ .status = status_of_letters(job->state) });
	}
}

static bool is_hidden(const struct status_query *query)
{
	return query->reports.count == 1 && query->reports.items[0].is_guess;
}

static void take_hidden_state(void *context, const struct listed_job *job)
{
	const struct query_batch *batch = context;
	FOR_EACH (query, batch_queries_about(batch, job->id)) {
		if (is_hidden(*query))
			(*query)->reports.count = 0;
		query_add_report(batch->arena, *query, job,
		    (struct task_report){ .status = status_of_letters(job->state) });
	}
}

/* Open Cluster Scheduler 9.2 can retain a finished job, in its details though not in its list. */
static bool is_only_retained(const struct config *details)
{
	FOR_EACH (entry, details)
		if (string_equals(entry->name, "job_state") && !strchr(entry->value, 'f'))
			return false;
	return config_value(details, "job_state") && !config_number(details, "pending_tasks", 0);
}

static void take_details(void *context, const struct listed_job *job)
{
	const struct query_batch *batch = context;
	const char *error = config_value(&job->attributes, "error_reason");
	FOR_EACH (entry, batch_queries_about(batch, job->id)) {
		struct status_query *query = *entry;
		query->is_taken = false; /* qalter may have renamed it */
		query->is_in_doubt = !query_is_about(query, job, false);
		FOR_EACH (report, &query->reports)
			if (report->status.is_stuck && error)
				report->status.reason = arena_printf(batch->arena, IN_ERROR "%s%s",
				    error,
				    strstr(error, START_LOG_NAME) ? "; " HINT_SPOOL_UNSEEN : "");
		if (query->reports.count || query->is_in_doubt)
			continue;
		query->has_left = is_only_retained(&job->attributes);
		if (query->has_left)
			continue;
		bool runs = config_value(&job->attributes, "usage");
		query_add_report(batch->arena, query, job,
		    (struct task_report){
		        .status.state = runs ? STATE_RUNNING : STATE_PENDING, .is_guess = true });
	}
}

/* The plain list has no tags, and the defaults in sge_qstat can keep a job out of it. */
static bool needs_details(const struct status_query *query)
{
	FOR_EACH (report, &query->reports)
		if (query->is_in_doubt || report->status.is_stuck)
			return true;
	return !query->reports.count && !query->has_left;
}

/* Asks about the queries that `is_wanted` picks. */
static void list_picked(struct arena *a, struct listing listing, const struct status_queries *all,
    bool (*is_wanted)(const struct status_query *query))
{
	struct status_queries picked = { 0 };
	FOR_EACH (query, all) {
		if (!(*query)->failure && is_wanted(*query))
			VECTOR_PUSH(a, &picked, *query);
	}
	struct query_batches batches = queries_in_batches(
	    a, &picked, listing.kind == LIST_DETAILS ? IDS_PER_DETAILS : SIZE_MAX);
	FOR_EACH (batch, &batches) {
		struct child_result reply;
		listing.ids = (*batch)->numbers;
		listing.context = *batch;
		if (sge_list_jobs(a, &listing, &reply))
			continue;
		if (listing.kind == LIST_STATES || reply.exit_code != 0)
			queries_fail(&(*batch)->queries, reply.words);
		/* Where no tag can be read, the plain list must do. */
		FOR_EACH (query, &(*batch)->queries)
			(*query)->is_in_doubt &= (*query)->is_taken || (*query)->failure;
	}
}

static bool is_any(const struct status_query *query)
{
	(void)query;
	return true;
}

void sge_query(struct arena *a, const struct site *site, const struct status_queries *queries)
{
	struct listing listing = { site, LIST_STATES, .take = sge_take_state };
	FOR_EACH (query, queries)
		listing.is_of_other_accounts |= !(*query)->record->key;
	list_picked(a, listing, queries, is_any);

	listing.kind = LIST_DETAILS;
	listing.take = take_details;
	list_picked(a, listing, queries, needs_details);

	FOR_EACH (query, queries)
		if ((*query)->is_in_doubt)
			(*query)->reports.count = 0;

	listing.kind = LIST_HIDDEN;
	listing.take = take_hidden_state;
	list_picked(a, listing, queries, is_hidden);
}
