#include "cmd/command.h"
#include "gateway/blah_config.h"
#include "gateway/scripts.h"

static enum outcome blah(struct invocation *call)
{
	if (!call->operands.count || !is_script_name(call->arena, call->operands.items[0]))
		return usage_error(call, "blah needs the name of a script, such as sge_submit.sh");
	const struct site *site = blah_config_apply(call->arena, call->site, call->diags);
	if (!site)
		return OUTCOME_BAD_SITE;
	return script_run(call->arena, site, &call->operands, call->diags) ? OUTCOME_OK
	                                                                   : OUTCOME_JOB_FAILED;
}

const struct command blah_command = {
	.operands = "SCRIPT [ARGUMENT]...",
	.details = "The links in libexec/cebatch run this. A submit script's -d is its dry run.",
	.stops_at_operand = true,
	.site_need = NEEDS_NO_RULES,
	.run = blah,
};
