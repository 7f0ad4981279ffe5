#include "cron/pbs/unblock.h"

#include "base/json_text.h"
#include "base/units.h"
#include "cmd/context.h"

static void print_event(const void *context, const char *event, const char *id)
{
	struct table table = command_table(context, NULL);
	json_t *row =
	    json_pack("{s:o, s:s}", "id", json_from_text(table.arena, id), "result", event);
	table_say(&table, row, "%s %s", event, id);
	fflush(stdout);
}

static enum outcome unblock(struct invocation *call)
{
	struct cron_run run = command_start_cron_run(call);
	if (call->operands.count)
		return usage_error(call, "unblock takes no ids; --queue narrows it");
	enum outcome outcome = cron_run_lock(&run, "unblock");
	return outcome == OUTCOME_OK
	    ? unblock_run(&run, option_values(call, "queue"), print_event, call)
	    : outcome;
}

const struct command unblock_command = {
	.operands = "",
	.details = "Acts only if that lets another job start, and spares reservations. The hold "
	           "lasts\ncron.hold_seconds. Holds that a killed run left are released first.",
	.options =
	    (const struct command_option[]){
	        { "queue", "QUEUE", "Hold only jobs of this queue. May be repeated.", 0 },
	        OPTION_DRY_RUN, OPTION_JSON, OPTION_QUIET, { 0 } },
	.cron_period_s = 10 * MINUTE_S,
	.run = unblock,
};
