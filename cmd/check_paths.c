#include "cmd/check_paths.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "cmd/context.h"
#include "store/store.h"
#include "translators/policy/trust.h"

/* Below a directory that only the caller may enter, so it is meant for no other account. */
static bool is_personal(struct arena *a, const char *path)
{
	for (const char *above; !string_equals(above = path_directory(a, path), path);
	     path = above) {
		struct stat info;
		if (stat(above, &info) == 0 && info.st_uid == geteuid() &&
		    !(info.st_mode & (S_IXGRP | S_IXOTH)))
			return true;
	}
	return false;
}

static void check_shared_directory(
    struct arena *a, const char *key, const struct setting *setting, struct diags *d)
{
	const char *path = setting->text;
	struct stat info;
	if (!path)
		return;
	if (stat(path, &info) != 0) {
		if (errno == ENOENT && is_personal(a, path) &&
		    access(path_directory(a, path), W_OK) == 0)
			diag_note(d, setting->at, "site-files",
			    "%s does not exist; submit will make it, for this account alone", path);
		else
			diag_error(d, setting->at, "site-files", "cannot use %s as %s: %s", path,
			    key, strerror(errno));
	} else if (!S_ISDIR(info.st_mode)) {
		diag_error(d, setting->at, "site-files", "%s is not a directory", path);
	} else if (access(path, W_OK | X_OK) != 0) {
		diag_error(d, setting->at, "site-files", "this account cannot write in %s: %s",
		    path, strerror(errno));
	} else if (info.st_mode & (S_IWOTH | (info.st_gid ? S_IWGRP : 0))) {
		return;
	} else if (geteuid() != 0 ||
	    (is_personal(a, path) && !(info.st_mode & (S_IXGRP | S_IXOTH)))) {
		diag_note(d, setting->at, "site-files", "no other account can write in %s", path);
	} else if (store_root_is_handed_out(a, path)) {
		diag_note(d, setting->at, "site-files",
		    "only accounts that already have a directory in %s can use it", path);
		return;
	} else {
		diag_error(d, setting->at, "site-files", "pool accounts cannot write in %s", path);
	}
	diag_hint(d, "for several accounts, as root: install -d -m 1777 %s", path);
}

static void check_trust(struct arena *a, const struct site *site, struct diags *d)
{
	const struct rule *rule = trust_first_rule(a, site);
	if (!trust_check_directories(site, rule, d) || !rule)
		return;
	const char *directories[] = { site_cert_dir(site), site_voms_dir(site) };
	for (size_t i = 0; i < COUNT_OF(directories); i++) {
		struct strings names = { 0 };
		struct stat info;
		if (!directory_list(a, directories[i], &names) || !names.count)
			diag_warning(d, rule->when.at, "no-trust",
			    "%s is empty, so no proxy counts as verified", directories[i]);
		else if (stat(directories[i], &info) == 0 &&
		    !(info.st_mode & (S_IXGRP | S_IXOTH)) && !is_personal(a, directories[i]))
			diag_error(d, rule->when.at, "no-trust", "other accounts cannot read %s",
			    directories[i]);
	}
}

void check_paths(const struct invocation *call, const struct site *site, struct diags *findings)
{
	struct arena *a = call->arena;
	const char *path = command_site_path(call);
	struct stat info;
	if (!path || file_is_same(path, "/dev/null") ||
	    (stat(path, &info) == 0 && S_ISREG(info.st_mode) && !info.st_size)) {
		diag_error(
		    findings, NOWHERE, "site-files", "there is no site file, or it is empty");
		diag_hint(findings,
		    "draft one with cebatch init, and name it with --site or CEBATCH_SITE");
	}
	size_t errors_before = findings->error_count;
	check_shared_directory(a, "site.state_dir", &site->site_state_dir, findings);
	if (!string_equals(site->site_spool_dir.text, site->site_state_dir.text))
		check_shared_directory(a, "site.spool_dir", &site->site_spool_dir, findings);
	if (findings->error_count == errors_before)
		store_check(a, store_of_caller(a, site), findings);
	check_trust(a, site, findings);
	const struct setting *snapshot = &call->site->site_cluster_file;
	if (snapshot->text && access(snapshot->text, R_OK) != 0)
		diag_warning(findings, snapshot->at, "site-files",
		    "cannot read %s, so submit checks no job: %s", snapshot->text, strerror(errno));
}
