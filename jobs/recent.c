#include "jobs/recent.h"

#include "base/files.h"
#include "base/units.h"

static struct evidence *evidence_of_query(struct status_query *query)
{
	return (struct evidence *)((char *)query - offsetof(struct evidence, query));
}

/* Any sign of an end calls for the scheduler's word of now. */
static bool may_use_listing(const struct evidence *e)
{
	const struct record *record = e->record;
	const struct result *result = &e->tasks[0].result;
	return e->listings && !record->task_count && !record->missing_epoch_s &&
	    !record->ended_epoch_s && !result->weight && !result->is_damaged && !e->spool_failure;
}

/* What the scheduler said when it took the job is newer than the list. */
static void add_young_job(struct arena *a, struct status_query *query, int64_t listed_epoch_s)
{
	const struct record *record = query->record;
	if (!query->reports.count && record->accepted_epoch_s >= listed_epoch_s - CLOCK_SKEW_S &&
	    !record->orders.count && !record->cancelled_epoch_s)
		VECTOR_PUSH(a, &query->reports,
		    (struct task_report){ EVERY_TASK,
		        .status.state = record->starts_held ? STATE_HELD : STATE_PENDING });
}

/* False if it had started before the list showed it waiting, and so has been requeued. */
static bool note_start(struct arena *a, const struct record *record, struct task_report *report,
    int64_t listed_epoch_s)
{
	const char *hosts = file_read(a, task_file(a, record, 0, "hosts"), MIB_BYTES, NULL);
	report->status = (struct task_status){ .state = STATE_RUNNING,
		.host = hosts && *hosts ? arena_strndup(a, hosts, strcspn(hosts, "\n")) : NULL };
	return task_started_epoch_s(a, record, 0) >= listed_epoch_s - CLOCK_SKEW_S;
}

static bool shows_it_live(struct arena *a, struct evidence *e, int64_t listed_epoch_s)
{
	struct status_query *query = &e->query;
	if (!listed_epoch_s || query->is_taken || query->has_left || query->is_of_stranger)
		return false;
	add_young_job(a, query, listed_epoch_s);
	struct task_report *report = query->reports.items;
	if (query->reports.count != 1 || job_state_is_final(report->status.state) ||
	    report->status.is_stuck ||
	    (query->is_in_doubt && report->status.state == STATE_RUNNING))
		return false;
	e->has_unlisted_start = report->status.state != STATE_RUNNING && e->tasks[0].has_started;
	return !e->has_unlisted_start || note_start(a, e->record, report, listed_epoch_s);
}

void recent_answer(struct arena *a, const struct site *site, const struct backend *backend,
    const struct evidence_list *list)
{
	struct status_queries queries = { 0 };
	FOR_EACH (e, list)
		if ((*e)->backend == backend && backend->take_state && may_use_listing(*e))
			VECTOR_PUSH(a, &queries, &(*e)->query);
	struct query_batches batches = queries_in_batches(a, &queries, SIZE_MAX);
	FOR_EACH (batch, &batches) {
		struct listing_cache *listings =
		    evidence_of_query((*batch)->queries.items[0])->listings;
		int64_t listed_epoch_s = listing_cache_answer(listings, site, *batch);
		FOR_EACH (query, &(*batch)->queries) {
			struct evidence *e = evidence_of_query(*query);
			e->is_answered = e->query.failure || shows_it_live(a, e, listed_epoch_s);
			e->has_unlisted_start &= e->is_answered;
			if (!e->is_answered)
				e->query = (struct status_query){ .record = e->record };
		}
	}
}
