#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/units.h"
#include "cmd/job_list.h"
#include "gateway/credentials.h"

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
	table_say(&table, json_pack("{s:s?, s:s}", "id", id, "key", record->key), "%s %s (key %s)",
	    option_is_given(call, "dry-run") ? "would purge" : "purged",
	    id ? id : "a broken-off submission", record->key);
}

static enum outcome purge(struct invocation *call)
{
	int64_t days = call->site->site_keep_days.number;
	struct job_list jobs = { 0 };
	if (call->operands.count)
		return usage_error(call, "purge takes no ids; it goes by age");
	if (!option_integer(call, "days", 0, INT32_MAX, &days))
		return OUTCOME_USAGE;

	enum outcome outcome = job_list_of_account(call, &jobs);
	FOR_EACH (job, &jobs) {
		if (job_state_is_final(job->whole.state) && !option_is_given(call, "dry-run"))
			credentials_remove(call->arena, job->record);
		if (record_is_damaged(job->record)) {
			diag_warning(call->diags, NOWHERE, "bad-record", "%s", job->record->damage);
			diag_hint(call->diags, RECORD_DAMAGE_HINT);
		} else if (job->record->damage && !record_report_damage(job->record, call->diags)) {
			outcome = OUTCOME_NO_INPUT;
		}
		if (!is_old(job, time(NULL) - days * DAY_S))
			continue;
		if (option_is_given(call, "dry-run") || remove_job(call, job->record)) {
			print_purged(call, job->record);
		} else if (errno != EWOULDBLOCK) {
			diag_error(call->diags, NOWHERE, "store", "cannot purge %s: %s",
			    job->record->job_dir, strerror(errno));
			outcome = outcome_combine(outcome, OUTCOME_CANNOT_WRITE);
		}
	}
	if (outcome == OUTCOME_OK && !option_is_given(call, "dry-run"))
		record_remove_litter(call->arena, store_of_caller(call->arena, call->site));
	return outcome;
}

const struct command purge_command = {
	.operands = "",
	.details = "Acts on this account's jobs that have ended. Their keys can then be used "
	           "again.\nFiles in an --output-dir stay.",
	.options =
	    (const struct command_option[]){
	        { "days", "N",
	            "Keep jobs for this long after their end was seen. Default: site.keep_days.",
	            0 },
	        OPTION_QUIET, OPTION_DRY_RUN, OPTION_JSON, { 0 } },
	.run = purge,
};
