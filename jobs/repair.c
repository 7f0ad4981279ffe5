#include "jobs/repair.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "jobs/submit.h"
#include "store/id_links.h"
#include "store/result.h"

enum { LOCK_WAIT_MS = 5000 };

/* An array cannot be rebuilt without its intent, since nothing else keeps its size. */
static bool is_array(struct arena *a, const struct site *site, const struct record *record)
{
	struct strings started = { 0 };
	spool_list_started(a, record, &started);
	if (started.count)
		return !string_equals(started.items[0], "0") ||
		    file_exists(task_file(a, record, 0, "parameter"));
	struct record supposed = *record;
	supposed.task_count = JOB_MAX_TASKS;
	struct status_query *query = &(struct status_query){ .record = &supposed };
	backend_named(record->backend)->query(a, site, &(struct status_queries){ &query, 1, 1 });
	FOR_EACH (report, &query->reports)
		if (report->task != EVERY_TASK)
			return true;
	return false;
}

/* For a record whose intent is lost too, or that is older than the copy of the intent. */
static enum search rebuild_from_traces(
    struct arena *a, const struct site *site, struct record *record, struct diags *d)
{
	const char *output_link = spool_output_dir(a, record->job_dir);
	record->fingerprint = "";
	record->tag = arena_printf(a, "%s-", record->key);
	record->output_dir = output_link ? output_link : path_join(a, record->job_dir, "out");
	/* Only the wrapper still knows. If it may not run again, it will say so. */
	record->may_rerun = true;
	if (!id_link_find(a, record) || !backend_named(record->backend))
		return SEARCH_ABSENT;
	record->is_shared = backend_reaches_spool(backend_named(record->backend), site);
	record->submitted_epoch_s = record->accepted_epoch_s - site->site_timeout_seconds.number;

	struct start_marker marker;
	if (start_marker_find(a, record->job_dir, &marker)) {
		record->tag = marker.tag;
		record->is_shared = true;
	} else if (!backend_named(record->backend)->list_jobs) {
		return SEARCH_ABSENT;
	} else {
		enum search search = submit_trace(a, site, record, d);
		if (search != SEARCH_FOUND)
			return search;
	}
	if (!record->is_shared && site->site_output_uri.text)
		record->remote_prefix = path_join(a, site->site_output_uri.text, record->tag);
	return is_array(a, site, record) ? SEARCH_ABSENT : SEARCH_FOUND;
}

/* The trace also finds PBS's server. An intent that stays without an id can be repeated. */
static bool complete_intent(struct arena *a, const struct site *site, struct record *intent)
{
	submit_trace(a, site, intent, &(struct diags){ .arena = a });
	id_link_find(a, intent);
	return intent->native_id != NULL;
}

static enum outcome rebuild(struct arena *a, const struct site *site, struct record **record,
    enum repair_kind *kind, struct diags *d)
{
	if (!record_is_damaged(*record)) {
		record_report_damage(*record, d);
		return OUTCOME_NO_INPUT;
	}
	*kind = REPAIR_REBUILT;
	struct record *intent = record_load_intent(a, (*record)->store, (*record)->key);
	if (!intent) {
		enum search search = rebuild_from_traces(a, site, *record, d);
		*kind = search == SEARCH_FOUND ? REPAIR_REBUILT : REPAIR_SET_ASIDE;
		return search == SEARCH_FAILED ? OUTCOME_TRY_LATER : OUTCOME_OK;
	}
	*record = intent;
	complete_intent(a, site, intent);
	return OUTCOME_OK;
}

static enum repair_kind find_fault(struct arena *a, const struct record *record)
{
	const char *holder =
	    record->native_id ? id_link_read(a, record->store, record_id(a, record)) : NULL;
	if (record->native_id && !string_equals(holder, record->key))
		return holder ? REPAIR_NEW_ID : REPAIR_LINK;
	bool has_lost_directory = record->is_shared && record->wrapper_version &&
	    !record->ended.count && access(record->job_dir, F_OK) != 0 && errno == ENOENT &&
	    file_exists(path_directory(a, record->job_dir));
	return has_lost_directory ? REPAIR_DIRECTORY : REPAIR_NONE;
}

static bool carry_out(struct arena *a, struct record *record, enum repair_kind kind)
{
	if (kind == REPAIR_DIRECTORY)
		return directory_make(a, record->job_dir, S_IRWXU);
	if (kind != REPAIR_SET_ASIDE)
		return record_save(a, record);
	return rename(record_file(a, record->store, record->key, "json"),
	           record_file(a, record->store, record->key, "damaged")) == 0;
}

static enum outcome diagnose(struct arena *a, const struct site *site, struct record **record,
    enum repair_kind *kind, struct diags *d)
{
	if (*record && (*record)->damage)
		return rebuild(a, site, record, kind, d);
	*kind = *record ? find_fault(a, *record) : REPAIR_NONE;
	/* A power cut can take the record, and leave the intent. */
	if (*record && !file_exists(record_file(a, (*record)->store, (*record)->key, "json")) &&
	    complete_intent(a, site, *record))
		*kind = REPAIR_REBUILT;
	return OUTCOME_OK;
}

enum outcome repair_key(struct arena *a, const struct site *site, const struct store *store,
    const char *key, bool is_dry_run, struct repair *repair, struct diags *d)
{
	int lock_fd = is_dry_run ? -1 : record_lock(a, store, key, LOCK_WAIT_MS);
	if (!is_dry_run && lock_fd < 0) {
		diag_error(d, NOWHERE, "store", "cannot lock the key %s: %s", key, strerror(errno));
		return OUTCOME_TRY_LATER;
	}
	struct record *record = record_open(a, store, key);
	enum outcome outcome = diagnose(a, site, &record, &repair->kind, d);
	repair->record = record;
	if (outcome == OUTCOME_OK && repair->kind && !is_dry_run &&
	    !carry_out(a, record, repair->kind)) {
		diag_error(
		    d, NOWHERE, "store", "cannot repair the key %s: %s", key, strerror(errno));
		outcome = OUTCOME_CANNOT_WRITE;
	}
	if (lock_fd >= 0)
		close(lock_fd);
	return outcome;
}
