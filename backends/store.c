#include "backends/store.h"

#include <errno.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

static const char *state_root(struct arena *a, const struct site *site)
{
	if (site->site_state_dir.text)
		return site->site_state_dir.text;
	const char *state_home = getenv("XDG_STATE_HOME");
	if (state_home && *state_home == '/')
		return path_join(a, state_home, "cebatch");
	const char *home = getenv("HOME");
	if (!home || *home != '/') {
		const struct passwd *account = getpwuid(geteuid());
		home = account ? account->pw_dir : "/";
	}
	return path_join(a, home, ".local/state/cebatch");
}

static const char *own_part(struct arena *a, const char *root)
{
	return path_join(a, root, arena_printf(a, "%ju", (uintmax_t)geteuid()));
}

const char *store_state_dir(struct arena *a, const struct site *site)
{
	return own_part(a, state_root(a, site));
}

static const char *spool_dir(struct arena *a, const struct site *site)
{
	const char *root = site->site_spool_dir.text;
	return path_join(a, root ? own_part(a, root) : store_state_dir(a, site), "spool");
}

const char *store_job_dir(struct arena *a, const struct site *site, const char *key)
{
	return path_join(a, spool_dir(a, site), key);
}

const char *store_tag(struct arena *a, const char *job_dir, const char *fingerprint)
{
	uint64_t digest = string_digest(arena_printf(a, "%s\n%s", job_dir, fingerprint));
	return arena_printf(a, "%s-%012" PRIx64, path_base_name(job_dir), digest >> 16);
}

/* Whoever can rename the directory or write in it could plant a job's inputs or forge its result.
 */
static bool check_private(struct arena *a, const char *path, struct diags *d)
{
	struct stat own;
	struct stat root;
	const char *root_path = path_directory(a, path);
	if (lstat(path, &own) != 0 || stat(root_path, &root) != 0)
		return errno == ENOENT ||
		    diag_error(d, NOWHERE, "store", "cannot use %s: %s", path, strerror(errno));
	if (!S_ISDIR(own.st_mode) || own.st_uid != geteuid() ||
	    (own.st_mode & (S_IWGRP | S_IWOTH))) {
		diag_error(d, NOWHERE, "store",
		    "%s is not a directory that only this account controls", path);
		diag_hint(d, "have root remove it, or give it to this account with mode 0700");
		return false;
	}
	if ((root.st_mode & S_IWOTH) && !(root.st_mode & S_ISVTX)) {
		diag_error(d, NOWHERE, "store", "any account can rename what is in %s", root_path);
		diag_hint(d, "give it mode 1777");
		return false;
	}
	return true;
}

bool store_check(struct arena *a, const struct site *site, struct diags *d)
{
	return check_private(a, store_state_dir(a, site), d) &&
	    (!site->site_spool_dir.text ||
	        check_private(a, own_part(a, site->site_spool_dir.text), d));
}

static bool make_private(struct arena *a, const char *path, struct diags *d)
{
	return directory_make(a, path, S_IRWXU) ||
	    diag_error(d, NOWHERE, "store", "cannot create %s: %s", path, strerror(errno));
}

bool store_prepare(struct arena *a, const struct site *site, struct diags *d)
{
	const char *spool = spool_dir(a, site);
	return make_private(a, store_state_dir(a, site), d) &&
	    make_private(a, path_directory(a, spool), d) && store_check(a, site, d) &&
	    make_private(a, spool, d);
}
