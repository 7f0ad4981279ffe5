#include "store/id_links.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"

#define FULL_STAMP "YYYYMMDDhhmmss"

static const char *link_of(struct arena *a, const struct store *store, const char *id)
{
	return record_file(a, store, string_replace(a, id, "/", "+"), "id");
}

const char *id_link_read(struct arena *a, const struct store *store, const char *id)
{
	return file_read_link(a, link_of(a, store, id));
}

/* Accounts that share a state_dir like /tmp also claim their ids there. Digests show nothing. */
struct common_link {
	const char *path; /* NULL where there is no such directory */
	const char *target;
};

static struct common_link common_link_of(struct arena *a, const struct record *record)
{
	struct stat info;
	const char *root = path_directory(a, record->store->state_dir);
	if (stat(root, &info) != 0 || !(info.st_mode & S_ISVTX))
		return (struct common_link){ 0 };
	return (struct common_link){
		arena_printf(a, "%s/.id-%016" PRIx64, root, string_digest(record_id(a, record))),
		arena_printf(a, "%016" PRIx64, string_digest(record->job_dir)),
	};
}

static bool is_another_accounts(struct arena *a, const struct record *record)
{
	struct stat info;
	struct common_link link = common_link_of(a, record);
	return link.path && symlink(link.target, link.path) != 0 && errno == EEXIST &&
	    lstat(link.path, &info) == 0 && info.st_uid != record->store->owner;
}

/* A full stamp takes a count, since one second may see several jobs. */
static const char *longer_stamp(struct arena *a, const struct record *record, int attempt)
{
	char stamp[sizeof FULL_STAMP];
	struct tm utc;
	time_t submitted = record->submitted_epoch_s;
	strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S", gmtime_r(&submitted, &utc));
	if (strlen(record->stamp) < strlen(FULL_STAMP))
		return arena_strdup(a, stamp);
	return arena_printf(a, "%s%d", stamp, attempt);
}

bool id_link_claim(struct arena *a, struct record *record)
{
	for (int attempt = 1;; attempt++) {
		const char *link = link_of(a, record->store, record_id(a, record));
		const char *holder = file_read_link(a, link);
		if (string_equals(holder, record->key))
			return true;
		if (!holder && !is_another_accounts(a, record)) {
			if (symlink(record->key, link) == 0)
				return true;
			if (errno != EEXIST)
				return false;
		}
		record->stamp = longer_stamp(a, record, attempt);
	}
}

void id_link_remove(struct arena *a, const struct record *record)
{
	const char *link = link_of(a, record->store, record_id(a, record));
	if (!string_equals(file_read_link(a, link), record->key))
		return;
	struct common_link common = common_link_of(a, record);
	if (common.path && string_equals(file_read_link(a, common.path), common.target))
		unlink(common.path);
	unlink(link);
}

bool id_link_find(struct arena *a, struct record *record)
{
	struct strings names = { 0 };
	directory_list(a, record->store->state_dir, &names);
	FOR_EACH (name, &names) {
		if (!string_ends_with(*name, ".id"))
			continue;
		const char *link = path_join(a, record->store->state_dir, *name);
		struct strings parts =
		    strings_split(a, arena_strndup(a, *name, strlen(*name) - strlen(".id")), "+");
		if (parts.count != 3 || !string_equals(file_read_link(a, link), record->key))
			continue;
		record->backend = parts.items[0];
		record->stamp = parts.items[1];
		record->native_id = parts.items[2];
		record->accepted_epoch_s = file_changed_epoch_s(link);
		return true;
	}
	return false;
}
