#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/json_text.h"
#include "base/units.h"
#include "cmd/job_walk.h"
#include "gateway/credentials.h"
#include "jobs/history.h"

struct purge {
	int64_t before_epoch_s;
	bool enters;         /* each ended job goes into the history before any is removed */
	bool awaits_history; /* only jobs that root has entered may go */
	struct history history;
};

/* A job that is live, or whose state could not be learnt, is never old. */
static bool is_old(const struct job_status *job, int64_t before_epoch_s)
{
	const struct record *record = job->record;
	if (job->has_failed_query)
		return false;
	if (!record->native_id)
		return record->submitted_epoch_s <= before_epoch_s;
	if (job->whole.state == STATE_UNKNOWN && job->whole.is_stuck)
		return record->missing_epoch_s <= before_epoch_s;
	return job_state_is_final(job->whole.state) && record->ended_epoch_s <= before_epoch_s;
}

/* False with EWOULDBLOCK if a submission is using the key. */
static bool remove_job(const struct invocation *call, const struct record *record)
{
	int lock_fd = record_lock(call->arena, record->store, record->key, 0);
	if (lock_fd < 0)
		return false;
	const struct record *stored =
	    record_load(call->arena, record->store, record->key, call->diags);
	errno = EWOULDBLOCK;
	bool is_removed = stored && stored->submitted_epoch_s == record->submitted_epoch_s &&
	    (record->native_id || !stored->native_id) && record_remove(call->arena, stored);
	int cause = errno;
	close(lock_fd);
	errno = cause;
	return is_removed;
}

static void print_purged(const struct invocation *call, const struct record *record)
{
	struct table table = command_table(call, NULL);
	const char *id = record_id(call->arena, record);
	table_say(&table,
	    json_pack("{s:o, s:o, s:o}", "id", json_from_text(call->arena, id), "key",
	        json_from_text(call->arena, record->key), "user",
	        json_from_text(call->arena, entry_of_record(call->arena, record).user)),
	    "%s %s (key %s)", option_is_given(call, "dry-run") ? "would purge" : "purged",
	    id ? id : "a broken-off submission", record->key);
}

static void copy_history_mark(struct record *stored, const struct record *wanted)
{
	stored->is_in_history = wanted->is_in_history;
}

static bool is_for_history(const struct job_status *job, const struct purge *purge)
{
	return job->record->native_id &&
	    (job->whole.is_settled || is_old(job, purge->before_epoch_s));
}

/* Root does not trust the marks, and enters every job each time. False if that has failed. */
static bool enter_in_history(struct job_batch *batch)
{
	struct arena *a = batch->call.arena;
	FOR_EACH (job, &batch->jobs) {
		if (!is_for_history(job, batch->context))
			continue;
		struct entry entry = entry_of_job(a, job);
		visit_send(batch->visit, entry_to_json(a, &entry));
	}
	return visit_commit(batch->visit);
}

static enum outcome purge_job(
    const struct invocation *call, const struct purge *purge, const struct job_status *job)
{
	struct record *record = job->record;
	bool is_dry_run = option_is_given(call, "dry-run");
	if (record_is_damaged(record)) {
		diag_warning(call->diags, NOWHERE, "bad-record", "%s", record->damage);
		diag_hint(call->diags, RECORD_DAMAGE_HINT);
	} else if (record->damage && !record_report_damage(record, call->diags)) {
		return OUTCOME_NO_INPUT;
	}
	if (job_state_is_final(job->whole.state) && !is_dry_run)
		credentials_remove(call->arena, record);
	if (!is_old(job, purge->before_epoch_s)) {
		if (purge->enters && !is_dry_run && is_for_history(job, purge) &&
		    !record->is_in_history) {
			record->is_in_history = true;
			record_update(call->arena, record, copy_history_mark);
		}
		return OUTCOME_OK;
	}
	if (is_dry_run || remove_job(call, record)) {
		print_purged(call, record);
	} else if (errno != EWOULDBLOCK) {
		diag_error(call->diags, NOWHERE, "store", "cannot purge %s: %s", record->job_dir,
		    strerror(errno));
		return OUTCOME_CANNOT_WRITE;
	}
	return OUTCOME_OK;
}

static enum outcome purge_batch(struct job_batch *batch)
{
	const struct invocation *call = &batch->call;
	const struct purge *purge = batch->context;
	if (purge->enters && !option_is_given(call, "dry-run") && !enter_in_history(batch))
		return OUTCOME_TRY_LATER;
	enum outcome outcome = OUTCOME_OK;
	int64_t kept_count = 0;
	FOR_EACH (job, &batch->jobs) {
		if (purge->awaits_history && job->record->native_id &&
		    !job->record->is_in_history && is_old(job, purge->before_epoch_s)) {
			if (!option_is_given(call, "dry-run"))
				credentials_remove(call->arena, job->record);
			kept_count++;
			continue;
		}
		outcome = outcome_combine(outcome, purge_job(call, purge, job));
		visit_flush(batch->visit);
	}
	if (kept_count && !option_is_given(call, "quiet"))
		diag_note(call->diags, NOWHERE, "history",
		    "keeping %s that root's purge --all-users has yet to enter in the history",
		    format_count(call->arena, kept_count, "job"));
	return outcome;
}

static enum outcome remove_litter(struct job_batch *batch)
{
	if (!option_is_given(&batch->call, "dry-run"))
		record_remove_litter(batch->call.arena, batch->visit->store);
	return OUTCOME_OK;
}

static void enter(void *context, const struct holder *holder, json_t *row)
{
	struct arena *a = arena_new();
	struct entry entry = entry_from_json(a, row);
	entry.uid = holder->id;
	entry.user = holder->name;
	history_enter(&((const struct purge *)context)->history, &entry);
	arena_free(a);
}

static bool commit(void *context)
{
	return history_commit(&((const struct purge *)context)->history);
}

static enum outcome purge(struct invocation *call)
{
	const struct site *site = call->site;
	int64_t days = site->site_keep_days.number;
	struct purge purge = { 0 };
	struct job_walk walk = { .work = purge_batch,
		.finish = remove_litter,
		.take = enter,
		.commit = commit,
		.context = &purge };
	if (selection_read(call, &walk.selection) != OUTCOME_OK ||
	    !option_integer(call, "days", 0, INT32_MAX, &days))
		return OUTCOME_USAGE;
	bool is_kept = history_is_kept(call->arena, site);
	bool is_admin =
	    geteuid() == 0 && (is_kept || walk.selection.has_selector || call->operands.count);
	/* A job that is first seen to have ended during this run is as old as the run. */
	purge.before_epoch_s = days ? time(NULL) - days * DAY_S : INT64_MAX;
	purge.enters = is_admin && site->site_history_days.number;
	purge.awaits_history = is_kept && !purge.enters;
	enum outcome outcome = is_admin && !option_is_given(call, "dry-run")
	    ? history_open(call->arena, site, true, &purge.history, call->diags)
	    : OUTCOME_OK;
	if (outcome != OUTCOME_OK)
		return outcome;
	outcome = job_walk_run(call, &walk);
	history_expire(&purge.history, time(NULL) + 1 - site->site_history_days.number * DAY_S);
	history_commit(&purge.history);
	return outcome_combine(history_close(&purge.history, call->diags), outcome);
}

const struct command purge_command = {
	.operands = "[ID]...",
	.details =
	    "Acts on jobs that have ended: with no selector, on this account's. Their keys can "
	    "then\n"
	    "be used again. Files in an --output-dir stay. Root first enters them in the history.",
	.options =
	    (const struct command_option[]){
	        { "days", "N",
	            "Keep jobs for this long after their end was seen. Default: site.keep_days.",
	            0 },
	        OPTIONS_TO_SELECT, OPTION_QUIET, OPTION_DRY_RUN, OPTION_JSON, { 0 } },
	.site_need = NEEDS_NO_RULES,
	.cron_period_s = DAY_S,
	.run = purge,
};
