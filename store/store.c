#include "store/store.h"

#include <errno.h>
#include <grp.h>
#include <inttypes.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/units.h"

const struct store *store_of(struct arena *a, const struct site *site, struct account account)
{
	const char *own_name = format_integer(a, account.id);
	const char *state_root = site->site_state_dir.text
	    ? site->site_state_dir.text
	    : path_join(a, account_state_home(a, account), "cebatch");
	const char *spool_root = site->site_spool_dir.text ? site->site_spool_dir.text : state_root;
	struct store store = {
		.owner = account.id,
		.owner_name = arena_alloc(a, LOGIN_NAME_MAX),
		.state_dir = path_join(a, state_root, own_name),
		.spool_dir = path_join(a, path_join(a, spool_root, own_name), "spool"),
	};
	return arena_copy(a, &store, sizeof store);
}

const struct store *store_of_caller(struct arena *a, const struct site *site)
{
	return store_of(a, site, account_of_caller(a));
}

const char *store_job_dir(struct arena *a, const struct store *store, const char *key)
{
	return path_join(a, store->spool_dir, key);
}

const char *store_tag(struct arena *a, const char *job_dir, const char *fingerprint)
{
	uint64_t digest = string_digest(arena_printf(a, "%s\n%s", job_dir, fingerprint));
	return arena_printf(a, "%s-%012" PRIx64, path_base_name(job_dir), digest >> 16);
}

const char *store_owner_name(const struct store *store)
{
	const struct passwd *account = *store->owner_name ? NULL : getpwuid(store->owner);
	if (account)
		snprintf(store->owner_name, LOGIN_NAME_MAX, "%s", account->pw_name);
	return store->owner_name;
}

static bool is_owners_or_roots(const struct stat *info, uid_t owner)
{
	return info->st_uid == owner || info->st_uid == 0;
}

/* Many systems give each account a group of its own, and a umask that lets that group write. */
static bool is_private_group(gid_t id, uid_t owner)
{
	const struct passwd *account = getpwuid(owner);
	const struct group *group = account ? getgrgid(id) : NULL;
	return group && string_equals(group->gr_name, account->pw_name) &&
	    (!group->gr_mem[0] ||
	        (string_equals(group->gr_mem[0], account->pw_name) && !group->gr_mem[1]));
}

static bool lets_others_rename(const struct stat *info, uid_t owner, bool counts_group)
{
	if (info->st_mode & S_ISVTX)
		return false;
	return (info->st_mode & S_IWOTH) ||
	    (counts_group && (info->st_mode & S_IWGRP) && !is_private_group(info->st_gid, owner));
}

static bool report_controlled(struct diags *d, const char *path, const char *remedy)
{
	diag_error(d, NOWHERE, "store", "another account can replace what is in %s", path);
	diag_hint(d, "%s", remedy);
	return false;
}

/*
 * Above the root, owners and groups are the site's choice, as on a project's volume. But where
 * every account can write, as in /tmp, anyone may have come first.
 */
static bool check_ancestors(struct arena *a, const char *path, uid_t owner, struct diags *d)
{
	for (const char *above; !string_equals(above = path_directory(a, path), path);
	     path = above) {
		struct stat entry;
		struct stat parent;
		if (stat(above, &parent) != 0 || !(parent.st_mode & S_IWOTH))
			continue;
		if (lets_others_rename(&parent, owner, false))
			return report_controlled(d, above, "give it mode 1777 or 0755");
		if (lstat(path, &entry) == 0 && !is_owners_or_roots(&entry, owner))
			return report_controlled(d, path, "give it to root, or use another place");
	}
	return true;
}

static bool report_unusable(struct diags *d, const char *verb, const char *path)
{
	int cause = errno;
	diag_error(d, NOWHERE, "store", "cannot %s %s: %s", verb, path, strerror(cause));
	if (cause == EACCES)
		diag_hint(d,
		    "for several accounts, root creates site.state_dir and site.spool_dir with "
		    "mode 1777");
	return false;
}

/* Whoever can rename the directory or write in it could plant inputs or forge a result. */
static bool check_private(struct arena *a, const char *path, uid_t owner, struct diags *d)
{
	struct stat own;
	struct stat root;
	const char *root_path = path_directory(a, path);
	if (lstat(path, &own) != 0 || stat(root_path, &root) != 0)
		return errno == ENOENT || report_unusable(d, "use", path);
	if (!S_ISDIR(own.st_mode) || own.st_uid != owner || (own.st_mode & (S_IWGRP | S_IWOTH))) {
		diag_error(d, NOWHERE, "store",
		    "%s is not a directory that only this account controls", path);
		diag_hint(d, "have root remove it, or give it to this account with mode 0700");
		return false;
	}
	if (!is_owners_or_roots(&root, owner) || lets_others_rename(&root, owner, true))
		return report_controlled(d, root_path, "give it to root, with mode 1777");
	return check_ancestors(a, root_path, owner, d);
}

bool store_check(struct arena *a, const struct store *store, struct diags *d)
{
	const char *spool_parent = path_directory(a, store->spool_dir);
	return check_private(a, store->state_dir, store->owner, d) &&
	    (string_equals(spool_parent, store->state_dir) ||
	        check_private(a, spool_parent, store->owner, d));
}

static bool make_private(struct arena *a, const char *path, struct diags *d)
{
	return directory_make(a, path, S_IRWXU) || report_unusable(d, "create", path);
}

bool store_prepare(struct arena *a, const struct store *store, struct diags *d)
{
	return make_private(a, store->state_dir, d) &&
	    make_private(a, path_directory(a, store->spool_dir), d) && store_check(a, store, d) &&
	    make_private(a, store->spool_dir, d);
}

bool store_root_is_handed_out(struct arena *a, const char *path)
{
	return paths_matching(a, path_join(a, path_as_pattern(a, path), "[1-9]*")).count > 0;
}
