#include "store/record.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"
#include "base/units.h"
#include "store/prepared_job.h"
#include "store/record_json.h"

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

int64_t record_task_total(const struct record *record)
{
	return larger_of(record->task_count, 1);
}

static const char *file_of(
    struct arena *a, const struct store *store, const char *name, const char *suffix)
{
	return arena_printf(a, "%s/%s.%s", store->state_dir, name, suffix);
}

/* A link from the id to the key. */
static const char *index_file(struct arena *a, const struct store *store, const char *id)
{
	return file_of(a, store, string_replace(a, id, "/", "+"), "id");
}

struct record *record_load(
    struct arena *a, const struct store *store, const char *key, struct diags *d)
{
	const char *path = file_of(a, store, key, "json");
	/* A directory that was absent when the store was checked may be another account's by now.
	 */
	const char *json = file_read_owned(a, path, store->owner, RECORD_MAX_BYTES);
	if (!json && errno == ENOENT)
		return NULL;
	const char *problem = json ? NULL : strerror(errno);
	struct record *record = json ? record_from_json(a, json, &problem) : NULL;
	if (record)
		record->store = store;
	else
		diag_error(
		    d, NOWHERE, "bad-record", "cannot read the job record %s: %s", path, problem);
	return record;
}

struct record *record_reload(struct arena *a, const struct record *record)
{
	return record->key
	    ? record_load(a, record->store, record->key, &(struct diags){ .arena = a })
	    : NULL;
}

static struct record *record_of_foreign_job(struct arena *a, const struct strings *parts)
{
	struct record *record = ARENA_NEW(a, struct record);
	struct tm day = { 0 };
	record->backend = parts->items[0];
	record->stamp = parts->items[1];
	record->native_id = parts->items[2];
	/* A day earlier, because the stamp may be in any time zone. */
	if (strptime(record->stamp, "%4Y%2m%2d", &day))
		record->submitted_epoch_s = timegm(&day) - DAY_S;
	return record;
}

enum outcome record_for_id(struct arena *a, const struct store *store, const char *id,
    struct record **found, struct diags *d)
{
	struct strings parts = strings_split(a, id, "/");
	if (parts.count != 3 || strlen(id) > ID_MAX_BYTES ||
	    !string_is_made_of(parts.items[0], LETTERS) ||
	    !string_is_made_of(parts.items[1], DIGITS) || *parts.items[2] == '-' ||
	    !string_is_made_of(parts.items[2], LETTERS DIGITS "._@-")) {
		diag_error(d, NOWHERE, "bad-id", "%s is not a job id", string_excerpt(a, id));
		diag_hint(d, "submit prints ids such as sge/20261225151924/4711");
		return OUTCOME_USAGE;
	}
	size_t errors_before = d->error_count;
	id = strings_join(a, &parts, "/");
	const char *key = file_read_link(a, index_file(a, store, id));
	struct record *record = key && key_is_valid(key) ? record_load(a, store, key, d) : NULL;
	if (record && !record->native_id)
		record->native_id = parts.items[2]; /* the link is made first */
	if (d->error_count > errors_before)
		return OUTCOME_NO_INPUT;
	bool is_its_record = record && string_equals(record_id(a, record), id);
	*found = is_its_record ? record : record_of_foreign_job(a, &parts);
	return OUTCOME_OK;
}

struct strings record_keys(struct arena *a, const struct store *store)
{
	struct strings names = { 0 };
	struct strings keys = { 0 };
	directory_list(a, store->state_dir, &names);
	FOR_EACH (name, &names)
		if (string_ends_with(*name, ".json"))
			strings_add(
			    a, &keys, arena_strndup(a, *name, strlen(*name) - strlen(".json")));
	return keys;
}

int record_lock(struct arena *a, const struct store *store, const char *key, int64_t wait_ms)
{
	return file_lock(file_of(a, store, key, "lock"), wait_ms);
}

bool record_save(struct arena *a, const struct record *record)
{
	const struct store *store = record->store;
	const char *id = record_id(a, record);
	if (id && !string_equals(file_read_link(a, index_file(a, store, id)), record->key)) {
		unlink(index_file(a, store, id)); /* a scheduler may give a number out again */
		if (symlink(record->key, index_file(a, store, id)) != 0)
			return false;
	}
	return file_replace(a, file_of(a, store, record->key, "json"), record_to_json(a, record));
}

bool record_remove(struct arena *a, const struct record *record)
{
	const struct store *store = record->store;
	const char *id = record_id(a, record);
	if (!file_remove_tree(record->job_dir))
		return false;
	if (id && string_equals(file_read_link(a, index_file(a, store, id)), record->key))
		unlink(index_file(a, store, id));
	return file_remove_tree(file_of(a, store, record->key, "json")) &&
	    file_remove_tree(file_of(a, store, record->key, "lock"));
}

static bool is_a_day_old(const char *path, uid_t owner)
{
	struct stat info;
	return lstat(path, &info) == 0 && info.st_uid == owner &&
	    info.st_mtime <= time(NULL) - DAY_S;
}

static void remove_unused_lock(struct arena *a, const struct store *store, const char *key)
{
	if (file_exists(file_of(a, store, key, "json")))
		return;
	int lock_fd = record_lock(a, store, key, 0);
	if (lock_fd < 0)
		return;
	if (!file_exists(file_of(a, store, key, "json")))
		unlink(file_of(a, store, key, "lock"));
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

bool record_update(struct arena *a, const struct record *wanted,
    void (*change)(struct record *stored, const struct record *wanted))
{
	int lock_fd = wanted->key ? record_lock(a, wanted->store, wanted->key, UPDATE_WAIT_MS) : -1;
	if (lock_fd < 0)
		return false;
	struct record *stored = record_reload(a, wanted);
	if (stored) {
		stored->native_id = wanted->native_id;
		change(stored, wanted);
	}
	bool ok = stored && record_save(a, stored);
	close(lock_fd);
	return ok;
}
