#include "gateway/audit_access.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/files.h"

static bool is_for_root_alone(const char *path, const struct stat *info, mode_t group_right)
{
	bool has_acl = getxattr(path, "system.posix_acl_access", NULL, 0) > 0;
	return info->st_uid == 0 &&
	    (!(info->st_mode & group_right) || (info->st_gid == 0 && !has_acl));
}

/* Nothing says which accounts jobs have, so only what shuts out all of them is an error. */
void audit_access_of_jobs(const struct gateway_audit *audit, const char *path)
{
	struct arena *a = audit->arena;
	struct diags *d = audit->findings;
	for (const char *part = path_absolute(a, path); !string_equals(part, "/");
	     part = path_directory(a, part)) {
		struct stat info;
		if (stat(part, &info) != 0)
			return;
		bool is_directory = S_ISDIR(info.st_mode);
		if (info.st_mode & (is_directory ? S_IXOTH : S_IROTH))
			continue;
		if (is_for_root_alone(part, &info, is_directory ? S_IXGRP : S_IRGRP))
			diag_error(d, NOWHERE, "gateway-site",
			    "the jobs' accounts cannot use %s, as only root can", path);
		else if (info.st_uid != geteuid() || geteuid() == 0)
			diag_warning(d, NOWHERE, "gateway-site",
			    "only some accounts can use %s, and those of all jobs must", path);
		else
			continue; /* a gateway of one account, as under Bosco */
		diag_hint(d, "run: chmod a+%c %s", is_directory ? 'x' : 'r', part);
		return;
	}
}

bool audit_access_can_create(const char *name, const char *directory)
{
	const struct passwd *account = name && geteuid() == 0 ? getpwnam(name) : NULL;
	if (!account)
		return access(directory, W_OK | X_OK) == 0;
	pid_t child = fork();
	if (child == 0) {
		uid_t user = account->pw_uid;
		gid_t group = account->pw_gid;
		bool can = initgroups(name, group) == 0 && setgid(group) == 0 &&
		    setuid(user) == 0 && access(directory, W_OK | X_OK) == 0;
		_exit(can ? 0 : errno);
	}
	int status;
	if (child < 0 || waitpid(child, &status, 0) < 0)
		return false;
	errno = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
	return errno == 0;
}
