#include "cron/sge/reserve.h"

#include "base/json_text.h"
#include "base/units.h"
#include "cmd/context.h"

static void print_job(const struct table *table, const struct waiting_job *job)
{
	struct arena *a = table->arena;
	json_t *row = json_pack("{s:s, s:o, s:I, s:s}", "id", job->id, "user",
	    json_from_text(a, job->user), "slots", (json_int_t)job->slots, "result", job->result);
	table_say(table, row, "%s %s (%s, %s)", job->result, job->id, job->user,
	    format_count(a, job->slots, "slot"));
}

static enum outcome reserve(struct invocation *call)
{
	struct cron_run run = command_start_cron_run(call);
	struct waiting_jobs jobs = { 0 };
	if (call->operands.count)
		return usage_error(call, "reserve takes no ids; it looks at every waiting job");
	enum outcome outcome = cron_run_lock(&run, "reserve");
	if (outcome == OUTCOME_OK)
		outcome = reserve_run(&run, &jobs);
	struct table table = command_table(call, NULL);
	FOR_EACH (job, &jobs)
		if (job->result)
			print_job(&table, job);
	return outcome;
}

const struct command reserve_command = {
	.operands = "",
	.details = "The rule is that of submit. The caps are cron.max_reservations "
	           "and\ncron.max_reservations_per_user. Other users' jobs need an operator.",
	.options =
	    (const struct command_option[]){ OPTION_DRY_RUN, OPTION_JSON, OPTION_QUIET, { 0 } },
	.cron_period_s = 2 * MINUTE_S,
	.run = reserve,
};
