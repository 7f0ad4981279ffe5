#include <unistd.h>

#include "base/json_text.h"
#include "base/units.h"
#include "cmd/job_search.h"
#include "cmd/long_table.h"
#include "cmd/selection.h"

static const struct column columns[] = {
	{ .heading = "ID", .key = "id" },
	{ .heading = "STATE", .key = "state", .min_width = 9 },
	{ .heading = "USER", .key = "user" },
	{ .heading = "VO", .key = "vo" },
	{ .heading = "HOST", .key = "where" },
	{ .heading = "STARTED", .key = "started" },
	{ .heading = "ENDED", .key = "ended" },
	{ .heading = "SUBJECT", .key = "person" },
	{ 0 },
};

static const char *time_or_null(struct arena *a, int64_t epoch_s)
{
	return epoch_s == NOT_KNOWN ? NULL : moment_local(a, epoch_s);
}

static bool add_row(void *context, struct arena *a, const struct entry *entry)
{
	struct long_table *table = context;
	const char *where = entry->hosts.count ? entry->hosts.items[0] : NULL;
	if (entry->hosts.count > 1)
		where = arena_printf(a, "%s+%zu", where, entry->hosts.count - 1);
	long_table_add(table, entry_to_json(a, entry),
	    table->table.is_json
	        ? NULL
	        : json_pack("{s:o, s:s?, s:s?, s:o}", "where", json_from_text(a, where), "started",
	              time_or_null(a, entry->started_epoch), "ended",
	              time_or_null(a, entry->ended_epoch), "person",
	              json_from_text(a, entry->subject ? entry->subject : entry->token_subject)));
	return !ferror(stdout);
}

static enum outcome history(struct invocation *call)
{
	struct selection selection;
	if (selection_read(call, &selection) != OUTCOME_OK)
		return OUTCOME_USAGE;
	if (geteuid() != 0 && history_is_kept(call->arena, call->site))
		diag_note(call->diags, NOWHERE, "history",
		    "only root can read the history, so purged jobs are left out");
	const char *until = option_text(call, "until");
	if (until && string_is_made_of(until, DIGITS "-"))
		diag_note(call->diags, NOWHERE, "history",
		    "--until %s is the start of that day; %sT23:59:59 includes it", until, until);
	struct long_table table = long_table_open(call, columns);
	enum outcome outcome = job_search(call, &selection.selector, add_row, &table);
	long_table_close(&table);
	return outcome;
}

const struct command history_command = {
	.operands = "[ID]...",
	.details =
	    "Root searches the history and every account's records; any other account, its own\n"
	    "records. " ID_DETAILS,
	.options = (const struct command_option[]){ OPTIONS_TO_SELECT, OPTION_JSON, { 0 } },
	.site_need = NEEDS_NO_RULES,
	.run = history,
};
