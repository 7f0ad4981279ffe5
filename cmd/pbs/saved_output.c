#include "cmd/pbs/saved_output.h"

#include "backends/pbs/mail.h"
#include "backends/pbs/probe.h"
#include "backends/pbs/queued_job.h"
#include "cmd/context.h"

bool saved_pbs_is_given(const struct invocation *call)
{
	return option_is_given(call, "qmgr") || option_is_given(call, "pbsnodes") ||
	    option_is_given(call, "sched-config");
}

static const struct source *read_option(
    const struct invocation *call, const char *name, enum outcome *outcome)
{
	const char *path = option_text(call, name);
	return path ? command_read_source(call->arena, path, outcome, call->diags) : NULL;
}

enum outcome saved_pbs_read_cluster(const struct invocation *call, struct snapshot *snapshot)
{
	if (!option_is_given(call, "qmgr") || !option_is_given(call, "pbsnodes") ||
	    option_is_given(call, "cluster"))
		return usage_error(
		    call, "--qmgr and --pbsnodes go together, and without --cluster");
	enum outcome outcome = OUTCOME_OK;
	struct pbs_dump dump = { read_option(call, "qmgr", &outcome),
		read_option(call, "pbsnodes", &outcome),
		read_option(call, "sched-config", &outcome) };
	if (outcome == OUTCOME_OK && pbs_read_dump(call->arena, &dump, snapshot, call->diags))
		return OUTCOME_OK;
	return OUTCOME_NO_INPUT;
}

enum outcome saved_pbs_read_job(const struct invocation *call, const struct snapshot *snapshot,
    const char *native_id, struct batch_request *request)
{
	if (!snapshot->dialect)
		return usage_error(call, "--qstat is for PBS");
	enum outcome outcome = OUTCOME_NO_INPUT;
	const struct source *src = read_option(call, "qstat", &outcome);
	return src ? pbs_request_from_listing(call->arena, pbs_unquoted(call->arena, src->text),
	                 native_id, request, call->diags)
	           : outcome;
}
