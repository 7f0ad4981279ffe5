#include "cron/sge/jsv.h"
#include "cmd/command.h"

static enum outcome jsv(struct invocation *call)
{
	if (call->operands.count)
		return usage_error(
		    call, "jsv takes no operands; Grid Engine talks to it on standard input");
	jsv_serve(call->site, option_is_given(call, "dry-run"), stdin, stdout);
	return OUTCOME_OK;
}

const struct command jsv_command = {
	.operands = "",
	.details = "Give qsub -jsv, or sge_request, a script that runs this command.",
	.options = (const struct command_option[]){ OPTION_DRY_RUN, { 0 } },
	.run = jsv,
};
