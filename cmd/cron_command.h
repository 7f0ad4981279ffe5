/* What the periodic commands have in common. */
#pragma once

#include "cmd/command.h"
#include "cron/run.h"

#define OPTION_QUIET \
	{ \
		"quiet", NULL, "Print nothing unless something is wrong.", 0 \
	}

static inline struct cron_run command_start_cron_run(const struct invocation *call)
{
	return cron_run_start(call->arena, call->site, option_is_given(call, "dry-run"),
	    option_is_given(call, "quiet"), call->diags);
}
