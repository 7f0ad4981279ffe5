#include "base/account.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"

#define STATE_IN_HOME ".local/state"

struct account account_of_caller(struct arena *a)
{
	struct account account = { .id = geteuid() };
	const char *state_home = getenv("XDG_STATE_HOME");
	const char *home = getenv("HOME");
	if (state_home && *state_home == '/')
		account.state_home = state_home;
	else if (home && *home == '/')
		account.state_home = path_join(a, home, STATE_IN_HOME);
	return account;
}

const char *account_home(struct arena *a, struct account account)
{
	const struct passwd *entry = getpwuid(account.id);
	return entry ? arena_strdup(a, entry->pw_dir) : "/";
}

const char *account_state_home(struct arena *a, struct account account)
{
	if (account.state_home)
		return account.state_home;
	return path_join(a, account_home(a, account), STATE_IN_HOME);
}
