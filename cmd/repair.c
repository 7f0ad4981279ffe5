#include "jobs/repair.h"

#include "base/json_text.h"
#include "cmd/command.h"

static const struct {
	const char *name;
	const char *done;
	const char *intended;
} wordings[] = {
	[REPAIR_REBUILT] = { "rebuilt", "rebuilt the record of", "would rebuild the record of" },
	[REPAIR_SET_ASIDE] = { "set_aside", "set aside the damaged record of",
	    "would set aside the damaged record of" },
	[REPAIR_NEW_ID] = { "new_id", "gave an id of its own to",
	    "would give an id of its own to" },
	[REPAIR_LINK] = { "relinked", "restored the id of", "would restore the id of" },
	[REPAIR_DIRECTORY] = { "new_directory", "made a new, empty spool directory for",
	    "would make a new, empty spool directory for" },
};

static void print_repair(const struct invocation *call, const struct repair *repair)
{
	struct arena *a = call->arena;
	struct table table = command_table(call, NULL);
	const struct record *record = repair->record;
	const char *id = record_id(a, record);
	const char *kept_as = repair->kind == REPAIR_SET_ASIDE
	    ? arena_printf(a, " as %s", record_file(a, record->store, record->key, "damaged"))
	    : "";
	table_say(&table,
	    json_pack("{s:o, s:o, s:s}", "id", json_from_text(a, id), "key",
	        json_from_text(a, record->key), "action", wordings[repair->kind].name),
	    "%s %s (key %s)%s",
	    option_is_given(call, "dry-run") ? wordings[repair->kind].intended
	                                     : wordings[repair->kind].done,
	    id ? id : "a submission", record->key, kept_as);
}

static enum outcome repair(struct invocation *call)
{
	if (call->operands.count)
		return usage_error(
		    call, "repair takes no ids; it checks all of this account's records");
	const struct store *store = store_of_caller(call->arena, call->site);
	if (!store_check(call->arena, store, call->diags))
		return OUTCOME_TRY_LATER;
	enum outcome outcome = OUTCOME_OK;
	struct strings keys = record_keys(call->arena, store);
	FOR_EACH (key, &keys) {
		struct repair repaired = { 0 };
		enum outcome of_key = repair_key(call->arena, call->site, store, *key,
		    option_is_given(call, "dry-run"), &repaired, call->diags);
		if (of_key == OUTCOME_OK && repaired.kind)
			print_repair(call, &repaired);
		outcome = outcome_combine(outcome, of_key);
	}
	return outcome;
}

const struct command repair_command = {
	.operands = "",
	.details = "Acts on this account's records. One that cannot be rebuilt is renamed "
	           "KEY.damaged.\nRun it while spool_dir is mounted.",
	.options =
	    (const struct command_option[]){ OPTION_QUIET, OPTION_DRY_RUN, OPTION_JSON, { 0 } },
	.site_need = NEEDS_NO_RULES,
	.run = repair,
};
