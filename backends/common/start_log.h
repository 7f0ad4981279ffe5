/* Where the scheduler writes what a job prints before the wrapper has opened its own log. */
#pragma once

#include "backends/backend.h"

#define HINT_SPOOL_UNSEEN \
	"its log is in its home or in spool_dir: do the nodes see it? If they have no homes, set " \
	"site.staging = none"

/*
 * NULL where the nodes do not see the spool, or a site rule has chosen another value than /dev/null
 * for `option`. It is no directive, since a dry run's script must also run without the job's
 * directory.
 */
const char *start_log_path(struct arena *a, const struct submit_call *call,
    option_reader *read_options, const char *option);
