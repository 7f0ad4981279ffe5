#include "backends/common/start_log.h"

#include "base/files.h"
#include "store/result.h"

const char *start_log_path(struct arena *a, const struct submit_call *call,
    option_reader *read_options, const char *option)
{
	bool is_discarded =
	    string_equals(submission_option(call->submission, read_options, option), "/dev/null");
	return call->prepared->is_shared && is_discarded
	    ? path_join(a, call->prepared->job_dir, START_LOG_NAME)
	    : NULL;
}
