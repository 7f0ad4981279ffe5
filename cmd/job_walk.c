#include "cmd/job_walk.h"

#include <stdlib.h>

#include "base/units.h"
#include "cmd/job_list.h"

enum { BATCH_MAX_JOBS = 5000, BATCH_MAX_TASKS = 100000 };

struct walker {
	const struct invocation *call;
	const struct job_walk *walk;
	const struct named_jobs *named; /* NULL takes all of each account's records */
};

enum outcome job_report_failure(
    const struct invocation *call, const struct job_status *job, enum outcome so_far)
{
	if (job->record->damage && !record_report_damage(job->record, call->diags))
		return OUTCOME_NO_INPUT;
	if (!job->has_failed_query || so_far != OUTCOME_OK)
		return so_far;
	if (job->evidence && job->evidence->spool_failure) {
		diag_error(call->diags, NOWHERE, "store", "%s", job->evidence->spool_failure);
		diag_hint(
		    call->diags, "if the job's directory is gone for good, run cebatch repair");
	} else {
		diag_error(call->diags, NOWHERE, "scheduler-unavailable", "%s", job->whole.reason);
	}
	return OUTCOME_TRY_LATER;
}

enum outcome job_batch_send_entries(struct job_batch *batch)
{
	enum outcome outcome = OUTCOME_OK;
	FOR_EACH (job, &batch->jobs) {
		struct entry entry = entry_of_job(batch->call.arena, job);
		visit_send(batch->visit, entry_to_json(batch->call.arena, &entry));
		outcome = job_report_failure(&batch->call, job, outcome);
	}
	return outcome;
}

static struct job_batch open_batch(struct visit *visit)
{
	const struct walker *walker = visit->visitor->context;
	struct job_batch batch = { *walker->call, visit, .context = walker->walk->context };
	struct arena *a = arena_new();
	batch.call.arena = a;
	batch.call.diags = arena_copy(a, &(struct diags){ .arena = a }, sizeof(struct diags));
	batch.call.site = visit->site;
	return batch;
}

static void close_batch(struct job_batch *batch)
{
	visit_flush(batch->visit);
	diags_print(batch->visit->diags, stderr);
	diags_print(batch->call.diags, stderr);
	arena_free(batch->call.arena);
}

/* A job whose state could not be learnt might have matched, so it is not left out in silence. */
static enum outcome keep_matching(struct job_batch *batch, struct selector selector)
{
	struct arena *a = batch->call.arena;
	enum outcome outcome = OUTCOME_OK;
	size_t kept_count = 0;
	selector.names = (struct strings){ 0 };
	for (size_t i = 0; i < batch->jobs.count; i++) {
		const struct job_status *job = &batch->jobs.items[i];
		struct entry entry = entry_of_job(a, job);
		if (!selector_matches(a, &selector, &entry)) {
			outcome = job_report_failure(&batch->call, job, outcome);
			continue;
		}
		if (batch->positions)
			batch->positions[kept_count] = batch->positions[i];
		batch->jobs.items[kept_count++] = *job;
	}
	batch->jobs.count = kept_count;
	return outcome;
}

static enum outcome work_on(
    struct job_batch *batch, const struct job_walk *walk, struct listing_cache *listings)
{
	enum outcome outcome = OUTCOME_OK;
	FOR_EACH (job, &batch->jobs) {
		job->wants_node_states = walk->wants_node_states;
		job->listings = listings;
	}
	if (!walk->needs_no_statuses)
		job_list_find_statuses(&batch->call, batch->jobs.items, batch->jobs.count);
	if (walk->selection.has_selector && !walk->needs_no_statuses)
		outcome = keep_matching(batch, walk->selection.selector);
	visit_flush(batch->visit);
	return outcome_combine(walk->work(batch), outcome);
}

static enum outcome add_named(struct job_batch *batch, const struct named_job *named)
{
	const struct invocation *call = &batch->call;
	const struct store *store = batch->visit->store;
	struct record *record = named->key ? record_open(call->arena, store, named->key) : NULL;
	if (named->key && !record) {
		diag_error(call->diags, NOWHERE, "no-record",
		    "the job with the key %s has just been purged", named->key);
		return OUTCOME_NO_INPUT;
	}
	if (!named->key) {
		enum outcome outcome =
		    record_for_id(call->arena, store, named->id, &record, call->diags);
		if (outcome != OUTCOME_OK)
			return outcome;
		if (!backend_named(record->backend) || !backend_named(record->backend)->query)
			return usage_error(call,
			    "%s is not a job id: there is no back end %s that runs jobs", named->id,
			    record->backend);
	}
	batch->positions[batch->jobs.count] = named->position;
	VECTOR_PUSH(call->arena, &batch->jobs, (struct job_status){ .record = record });
	return OUTCOME_OK;
}

static enum outcome walk_named(struct visit *visit, const struct walker *walker)
{
	struct job_batch batch = open_batch(visit);
	enum outcome outcome = OUTCOME_OK;
	batch.positions = arena_alloc(batch.call.arena, walker->named->count * sizeof(size_t));
	FOR_EACH (named, walker->named)
		if (named->holder.id == visit->holder->id && outcome == OUTCOME_OK)
			outcome = add_named(&batch, named);
	if (outcome == OUTCOME_OK)
		outcome = work_on(&batch, walker->walk, NULL);
	close_batch(&batch);
	return outcome;
}

/* What the record alone rules out costs the scheduler nothing. */
static bool may_match(struct arena *a, const struct selector *selector, const struct record *record)
{
	struct entry entry = entry_of_record(a, record);
	bool is_named = !selector->names.count;
	FOR_EACH (name, &selector->names)
		is_named |= entry_has_name(&entry, *name);
	if (record->damage)
		return is_named;
	return is_named && selector_matches_person(a, selector, &entry) &&
	    !(record->ended.count && entry.ended_epoch < selector->since_epoch_s);
}

static int compare_ages(const void *left_job, const void *right_job)
{
	const struct record *left = ((const struct job_status *)left_job)->record;
	const struct record *right = ((const struct job_status *)right_job)->record;
	if (left->submitted_epoch_s != right->submitted_epoch_s)
		return left->submitted_epoch_s < right->submitted_epoch_s ? -1 : 1;
	return strverscmp(
	    left->native_id ? left->native_id : "", right->native_id ? right->native_id : "");
}

static enum outcome walk_all(struct visit *visit, const struct job_walk *walk)
{
	struct arena *keys_arena = arena_new();
	struct strings keys = record_keys(keys_arena, visit->store);
	struct listing_cache listings = { .by_server.arena = keys_arena };
	bool shares_listings = keys.count > BATCH_MAX_JOBS && !walk->gives_orders;
	enum outcome outcome = OUTCOME_OK;
	for (size_t next = 0; next < keys.count;) {
		struct job_batch batch = open_batch(visit);
		struct arena *a = batch.call.arena;
		int64_t task_count = 0;
		for (size_t end =
		         (size_t)smaller_of((int64_t)next + BATCH_MAX_JOBS, (int64_t)keys.count);
		     next < end && task_count < BATCH_MAX_TASKS; next++) {
			struct record *record = record_open(a, visit->store, keys.items[next]);
			task_count += record ? record_task_total(record) : 0;
			if (record && may_match(a, &walk->selection.selector, record))
				VECTOR_PUSH(
				    a, &batch.jobs, (struct job_status){ .record = record });
		}
		if (batch.jobs.count) {
			qsort(batch.jobs.items, batch.jobs.count, sizeof *batch.jobs.items,
			    compare_ages);
			outcome = outcome_combine(
			    outcome, work_on(&batch, walk, shares_listings ? &listings : NULL));
		}
		close_batch(&batch);
	}
	arena_free(keys_arena);
	return outcome;
}

static enum outcome walk_account(struct visit *visit)
{
	const struct walker *walker = visit->visitor->context;
	if (!store_check(visit->arena, visit->store, visit->diags))
		return OUTCOME_TRY_LATER;
	enum outcome outcome =
	    walker->named ? walk_named(visit, walker) : walk_all(visit, walker->walk);
	if (walker->walk->finish) {
		struct job_batch batch = open_batch(visit);
		outcome = outcome_combine(outcome, walker->walk->finish(&batch));
		close_batch(&batch);
	}
	return outcome;
}

static void take(void *context, const struct holder *holder, json_t *row)
{
	const struct job_walk *walk = ((const struct walker *)context)->walk;
	walk->take(walk->context, holder, row);
}

static bool commit(void *context)
{
	const struct job_walk *walk = ((const struct walker *)context)->walk;
	return walk->commit(walk->context);
}

static struct holders holders_of(struct arena *a, const struct named_jobs *named)
{
	struct holders holders = { 0 };
	FOR_EACH (job, named) {
		bool is_known = false;
		FOR_EACH (holder, &holders)
			is_known |= holder->id == job->holder.id;
		if (!is_known)
			VECTOR_PUSH(a, &holders, job->holder);
	}
	return holders;
}

enum outcome job_walk_run(const struct invocation *call, const struct job_walk *walk)
{
	const struct selection *selection = &walk->selection;
	struct walker walker = { call, walk, walk->named };
	struct named_jobs named = { 0 };
	struct holders holders = { 0 };
	enum outcome outcome = OUTCOME_OK;
	if (!walker.named && selection->selector.names.count && !selection->takes_every_namesake) {
		outcome = job_names_resolve(call, selection, false, &named);
		if (outcome != OUTCOME_OK)
			return outcome;
		walker.named = &named;
	}
	if (walker.named)
		holders = holders_of(call->arena, walker.named);
	else
		outcome = selection_find_accounts(
		    call, &selection->selector, selection->has_selector, &holders);
	struct visitor visitor = { walk_account, take, commit, &walker };
	FOR_EACH (holder, &holders)
		outcome = outcome_combine(
		    outcome, visit_account(call->arena, call->site, holder, &visitor, call->diags));
	return outcome;
}
