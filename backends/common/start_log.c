#include "backends/common/start_log.h"

#include <errno.h>
#include <unistd.h>

#include "base/account.h"
#include "base/files.h"
#include "store/result.h"

const char *start_log_path(struct arena *a, const struct submit_call *call,
    option_reader *read_options, const char *option)
{
	bool is_discarded =
	    string_equals(submission_option(call->submission, read_options, option), "/dev/null");
	const struct prepared_job *prepared = call->prepared;
	if (!prepared->is_shared || !is_discarded)
		return NULL;
	const char *in_spool = path_join(a, prepared->job_dir, START_LOG_NAME);
	const struct setting *staging = &prepared->plan->site->site_staging;
	if (!setting_is(staging, "auto"))
		return setting_is(staging, "none") ? in_spool : NULL;

	/* A scheduler starts no job whose log it cannot open. A node that lacks the spool has a
	 * home. */
	const char *home = account_home(a, account_of_caller(a));
	if (string_equals(home, "/") || access(home, W_OK) != 0)
		return in_spool;
	const char *in_home =
	    path_join(a, home, arena_printf(a, START_LOG_IN_HOME "%s", prepared->tag));
	return symlink(in_home, in_spool) == 0 || errno == EEXIST ? in_home : NULL;
}
