#include "base/caller.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "base/units.h"

struct caller {
	struct arena *arena;
	const char *user;
	const char *group;
	struct strings groups;
};

struct caller *caller_new(struct arena *a)
{
	return arena_copy(a, &(struct caller){ .arena = a }, sizeof(struct caller));
}

struct caller *caller_named(struct arena *a, const char *user, struct strings groups)
{
	if (!groups.count)
		strings_add(a, &groups, "");
	return arena_copy(
	    a, &(struct caller){ a, user, groups.items[0], groups }, sizeof(struct caller));
}

const char *caller_user(struct caller *caller)
{
	if (!caller->user) {
		const struct passwd *entry = getpwuid(geteuid());
		caller->user = entry ? arena_strdup(caller->arena, entry->pw_name)
		                     : format_integer(caller->arena, geteuid());
	}
	return caller->user;
}

static const char *group_name(struct arena *a, gid_t id)
{
	const struct group *entry = getgrgid(id);
	return entry ? arena_strdup(a, entry->gr_name) : format_integer(a, id);
}

const char *caller_group(struct caller *caller)
{
	if (!caller->group)
		caller->group = group_name(caller->arena, getegid());
	return caller->group;
}

const struct strings *caller_groups(struct caller *caller)
{
	struct arena *a = caller->arena;
	if (caller->groups.count)
		return &caller->groups;
	strings_add(a, &caller->groups, caller_group(caller));
	int count = getgroups(0, NULL);
	if (count <= 0)
		return &caller->groups;
	gid_t *ids = arena_alloc(a, (size_t)count * sizeof *ids);
	count = getgroups(count, ids);
	for (int i = 0; i < count; i++)
		if (ids[i] != getegid())
			strings_add(a, &caller->groups, group_name(a, ids[i]));
	return &caller->groups;
}
