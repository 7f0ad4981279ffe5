#include "translators/cluster/owner.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "base/units.h"

enum { MAX_GROUPS = 1024 };

struct owner owner_named(struct arena *a, const char *name)
{
	struct owner owner = { .name = arena_strdup(a, name), .id = -1 };
	const struct passwd *account = getpwnam(owner.name);
	if (!account)
		return owner;
	owner.id = account->pw_uid;
	gid_t ids[MAX_GROUPS];
	int count = MAX_GROUPS;
	getgrouplist(owner.name, account->pw_gid, ids, &count);
	for (int i = 0; i < count && i < MAX_GROUPS; i++) {
		const struct group *group = getgrgid(ids[i]);
		strings_add(a, &owner.groups,
		    group ? arena_strdup(a, group->gr_name) : format_integer(a, ids[i]));
	}
	return owner;
}

struct owner owner_of_caller(struct arena *a)
{
	const struct passwd *account = getpwuid(geteuid());
	return account ? owner_named(a, account->pw_name) : (struct owner){ .id = -1 };
}

const char *owner_primary_group(const struct owner *owner)
{
	return owner->groups.count ? owner->groups.items[0] : "";
}

const char *owner_jobs_end(struct arena *a, const char *name)
{
	return arena_printf(a, "other jobs of %s end", name);
}
