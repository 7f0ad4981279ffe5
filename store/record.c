#include "store/record.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"
#include "base/name_set.h"
#include "base/units.h"
#include "store/id_links.h"
#include "store/prepared_job.h"
#include "store/record_json.h"
#include "store/result.h"

enum { RECORD_MAX_BYTES = 256 * 1024 * 1024, UPDATE_WAIT_MS = 5000, ID_MAX_BYTES = 255 };

const char *job_state_name(enum job_state state)
{
	static const char *const names[] = { "unknown", "pending", "held", "running", "done",
		"failed", "cancelled" };
	return names[state];
}

const char *record_id(struct arena *a, const struct record *record)
{
	if (!record->native_id)
		return NULL;
	return arena_printf(a, "%s/%s/%s", record->backend, record->stamp, record->native_id);
}

const char *record_place(const struct record *record)
{
	const char *at = record->native_id ? strchr(record->native_id, '@') : NULL;
	return at ? at + 1 : record->place;
}

int64_t record_task_total(const struct record *record)
{
	return larger_of(record->task_count, 1);
}

const char *record_file(
    struct arena *a, const struct store *store, const char *key, const char *suffix)
{
	return arena_printf(a, "%s/%s.%s", store->state_dir, key, suffix);
}

/* A directory that was absent when the store was checked may be another account's by now. */
static const char *read_stored(
    struct arena *a, const struct store *store, const char *key, const char *suffix)
{
	return file_read_owned(
	    a, record_file(a, store, key, suffix), store->owner, RECORD_MAX_BYTES);
}

struct record *record_load_intent(struct arena *a, const struct store *store, const char *key)
{
	const char *json = read_stored(a, store, key, "lock");
	struct record *record = json ? record_from_json(a, json, &(const char *){ 0 }) : NULL;
	if (record)
		record->store = store;
	return record;
}

struct record *record_open(struct arena *a, const struct store *store, const char *key)
{
	const char *json = read_stored(a, store, key, "json");
	if (!json && errno == ENOENT)
		return record_load_intent(a, store, key);
	const char *problem = json ? NULL : strerror(errno);
	struct record *record = json ? record_from_json(a, json, &problem) : NULL;
	if (!record) {
		record = ARENA_NEW(a, struct record);
		record->job_dir = store_job_dir(a, store, key);
		record->damage = arena_printf(a, "cannot read the job record %s: %s",
		    record_file(a, store, key, "json"), problem);
	}
	record->key =
	    arena_strdup(a, key); /* whatever the file says, since paths are made from it */
	record->store = store;
	return record;
}

bool record_is_damaged(const struct record *record)
{
	return record->damage && string_ends_with(record->damage, RECORD_IS_DAMAGED);
}

bool record_report_damage(const struct record *record, struct diags *d)
{
	diag_error(d, NOWHERE, "bad-record", "%s", record->damage);
	if (record_is_damaged(record))
		diag_hint(d, RECORD_DAMAGE_HINT);
	return false;
}

struct record *record_load(
    struct arena *a, const struct store *store, const char *key, struct diags *d)
{
	struct record *record = record_open(a, store, key);
	return record && (!record->damage || record_report_damage(record, d)) ? record : NULL;
}

struct record *record_reload(struct arena *a, const struct record *record)
{
	return record->key
	    ? record_load(a, record->store, record->key, &(struct diags){ .arena = a })
	    : NULL;
}

static struct record *record_of_foreign_job(
    struct arena *a, const struct store *store, const struct strings *parts)
{
	struct record *record = ARENA_NEW(a, struct record);
	const char *dot = strchr(parts->items[2], '.');
	record->store = store;
	record->backend = parts->items[0];
	record->stamp = parts->items[1];
	record->native_id = parts->items[2];
	record->place = dot ? dot + 1 : NULL;
	return record;
}

bool is_job_id(struct arena *a, const char *text)
{
	struct strings parts = strings_split(a, text, "/");
	return parts.count == 3 && strlen(text) <= ID_MAX_BYTES &&
	    string_is_made_of(parts.items[0], LETTERS) &&
	    string_is_made_of(parts.items[1], DIGITS) && *parts.items[2] != '-' &&
	    string_is_made_of(parts.items[2], LETTERS DIGITS "._@-");
}

enum outcome record_for_id(struct arena *a, const struct store *store, const char *id,
    struct record **found, struct diags *d)
{
	struct strings parts = strings_split(a, id, "/");
	if (!is_job_id(a, id)) {
		diag_error(d, NOWHERE, "bad-id", "%s is not a job id", string_excerpt(a, id));
		diag_hint(d, "submit prints ids such as sge/20261225151924/4711");
		return OUTCOME_USAGE;
	}
	id = strings_join(a, &parts, "/");
	const char *key = id_link_read(a, store, id);
	if (!key && errno != ENOENT && errno != ENAMETOOLONG) {
		diag_error(d, NOWHERE, "bad-record", "cannot look for the record of %s in %s: %s",
		    id, store->state_dir, strerror(errno));
		return OUTCOME_NO_INPUT;
	}
	struct record *record = key && key_is_valid(key) ? record_open(a, store, key) : NULL;
	if (record && !record->native_id) { /* the link is made first */
		record->backend = parts.items[0];
		record->stamp = parts.items[1];
		record->native_id = parts.items[2];
	}
	bool is_its_record = record && string_equals(record_id(a, record), id);
	*found = is_its_record ? record : record_of_foreign_job(a, store, &parts);
	return OUTCOME_OK;
}

struct strings record_keys(struct arena *a, const struct store *store)
{
	struct arena *scratch = arena_new();
	struct strings names = { 0 };
	struct strings keys = { 0 };
	struct name_set seen = { .arena = scratch };
	directory_list(scratch, store->state_dir, &names);
	FOR_EACH (name, &names) { /* KEY.json comes before KEY.lock */
		bool is_lock = string_ends_with(*name, ".lock");
		if (!is_lock && !string_ends_with(*name, ".json"))
			continue;
		const char *key = arena_strndup(scratch, *name, strlen(*name) - strlen(".json"));
		if (!name_set_put(&seen, key, &seen) &&
		    (!is_lock || record_load_intent(scratch, store, key)))
			strings_add(a, &keys, arena_strdup(a, key));
	}
	arena_free(scratch);
	return keys;
}

int record_lock(struct arena *a, const struct store *store, const char *key, int64_t wait_ms)
{
	return file_lock(record_file(a, store, key, "lock"), wait_ms);
}

/* Flushing a renamed file would take a second flush, of its directory. */
bool record_save_intent(
    struct arena *a, struct record *record, const struct text *story, int lock_fd, bool syncs)
{
	const char *json = record_to_json(a, record);
	return (lseek(lock_fd, 0, SEEK_END) == 0 ||
	           (ftruncate(lock_fd, 0) == 0 && lseek(lock_fd, 0, SEEK_SET) == 0)) &&
	    file_write_all(lock_fd, json, strlen(json) + 1) &&
	    file_write_all(lock_fd, story->data, story->length) &&
	    (!syncs || fsync(lock_fd) == 0) &&
	    file_replace(a, record_file(a, record->store, record->key, "json"), json);
}

bool record_save(struct arena *a, struct record *record)
{
	return (!record->native_id || id_link_claim(a, record)) &&
	    file_replace(
	        a, record_file(a, record->store, record->key, "json"), record_to_json(a, record));
}

/* The job's directory outlasts the record: its absence would be taken for an outage. */
bool record_remove(struct arena *a, const struct record *record)
{
	const char *lock = record_file(a, record->store, record->key, "lock");
	struct strings names = { 0 };
	/* A sandbox that came back without its record would pass for the key's next job's. */
	if (record->is_shared &&
	    string_equals(record->job_dir, store_job_dir(a, record->store, record->key)) &&
	    access(path_directory(a, record->job_dir), X_OK) != 0)
		return false;
	start_log_remove(a, record);
	directory_list(a, record->job_dir, &names);
	FOR_EACH (name, &names)
		if (!file_remove_tree(path_join(a, record->job_dir, *name)))
			return false;
	if (record->native_id)
		id_link_remove(a, record);
	return truncate(lock, 0) == 0 &&
	    file_remove_tree(record_file(a, record->store, record->key, "json")) &&
	    file_remove_tree(record->job_dir) && file_remove_tree(lock);
}

static bool is_a_day_old(const char *path, uid_t owner)
{
	struct stat info;
	return lstat(path, &info) == 0 && info.st_uid == owner &&
	    info.st_mtime <= time(NULL) - DAY_S;
}

static void remove_unused_lock(struct arena *a, const struct store *store, const char *key)
{
	if (file_exists(record_file(a, store, key, "json")))
		return;
	int lock_fd = record_lock(a, store, key, 0);
	if (lock_fd < 0)
		return;
	if (!record_open(a, store, key)) {
		rmdir(store_job_dir(a, store, key));
		unlink(record_file(a, store, key, "lock"));
	}
	close(lock_fd);
}

void record_remove_litter(struct arena *a, const struct store *store)
{
	struct strings names = { 0 };
	directory_list(a, store->state_dir, &names);
	FOR_EACH (name, &names) {
		const char *path = path_join(a, store->state_dir, *name);
		if (string_starts_with(*name, FILE_TEMPORARY_PREFIX) &&
		    is_a_day_old(path, store->owner))
			unlink(path);
		else if (string_ends_with(*name, ".lock") && is_a_day_old(path, store->owner))
			remove_unused_lock(
			    a, store, arena_strndup(a, *name, strlen(*name) - strlen(".lock")));
	}
}

bool record_update(struct arena *a, struct record *wanted,
    void (*change)(struct record *stored, const struct record *wanted))
{
	int lock_fd = wanted->key ? record_lock(a, wanted->store, wanted->key, UPDATE_WAIT_MS) : -1;
	if (lock_fd < 0)
		return false;
	struct record *stored = record_reload(a, wanted);
	/* The key may have been purged, and used for another job. */
	if (stored && stored->submitted_epoch_s != wanted->submitted_epoch_s)
		stored = NULL;
	if (stored && !stored->native_id) {
		stored->stamp = wanted->stamp;
		stored->native_id = wanted->native_id;
		stored->place = wanted->place;
		stored->accepted_epoch_s = wanted->accepted_epoch_s;
	}
	bool had_ended = stored && stored->ended.count;
	if (stored)
		change(stored, wanted);
	bool ok = stored && record_save(a, stored);
	wanted->has_just_ended = ok && !had_ended && stored->ended.count;
	if (ok)
		wanted->stamp = stored->stamp;
	close(lock_fd);
	return ok;
}
