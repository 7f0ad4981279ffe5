#include "store/accounts.h"

#include <errno.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/name_set.h"
#include "base/units.h"

enum { NO_GROUP = 65534 };

static struct holder holder_of_entry(struct arena *a, const struct passwd *entry)
{
	return (struct holder){ entry->pw_uid, entry->pw_gid, arena_strdup(a, entry->pw_name),
		arena_strdup(a, entry->pw_dir) };
}

static struct holder holder_of_id(struct arena *a, uid_t id)
{
	const struct passwd *entry = getpwuid(id);
	return entry ? holder_of_entry(a, entry)
	             : (struct holder){ id, NO_GROUP, format_integer(a, id), NULL };
}

struct holder holder_of_caller(struct arena *a)
{
	return holder_of_id(a, geteuid());
}

/* Anyone can make any name in a shared directory, so only the owner of one counts. */
static bool find_in_shared(
    struct arena *a, const char *root, struct holders *holders, struct diags *d)
{
	struct strings names = { 0 };
	if (!directory_list(a, root, &names))
		return errno == ENOENT ||
		    diag_error(d, NOWHERE, "store", "cannot list the accounts in %s: %s", root,
		        strerror(errno));
	FOR_EACH (name, &names) {
		struct stat info;
		if (!string_is_made_of(*name, DIGITS) ||
		    lstat(path_join(a, root, *name), &info) != 0)
			continue;
		if (!S_ISDIR(info.st_mode) || !string_equals(*name, format_integer(a, info.st_uid)))
			diag_warning(d, NOWHERE, "store",
			    "%s/%s is left out: it is no directory of the account %s", root, *name,
			    *name);
		else if (info.st_uid != geteuid())
			VECTOR_PUSH(a, holders, holder_of_id(a, info.st_uid));
	}
	return true;
}

/* Under root squash, only the account itself can tell whether its home has a store. */
static void find_in_homes(struct arena *a, const struct site *site, struct holders *holders)
{
	struct holders all = { 0 };
	struct name_set seen = { .arena = a };
	for (const struct passwd *entry; (entry = getpwent());)
		if (entry->pw_uid != geteuid() &&
		    !name_set_put(&seen, format_integer(a, entry->pw_uid), &seen))
			VECTOR_PUSH(a, &all, holder_of_entry(a, entry));
	endpwent();
	FOR_EACH (holder, &all) {
		struct stat info;
		const struct store *store = store_of(a, site, (struct account){ .id = holder->id });
		if (lstat(store->state_dir, &info) == 0 || errno == EACCES)
			VECTOR_PUSH(a, holders, *holder);
	}
}

bool holders_find(
    struct arena *a, const struct site *site, struct holders *holders, struct diags *d)
{
	VECTOR_PUSH(a, holders, holder_of_caller(a));
	if (site->site_state_dir.text)
		return find_in_shared(a, site->site_state_dir.text, holders, d);
	find_in_homes(a, site, holders);
	return true;
}
