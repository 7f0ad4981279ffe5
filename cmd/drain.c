/* drain and undrain. */
#include <time.h>

#include "cmd/admin_edit.h"
#include "jobs/admission.h"

static enum outcome list_drains(const struct invocation *call, bool as_notes)
{
	struct arena *a = call->arena;
	struct admin_lines lines = { 0 };
	struct table table = command_table(call, NULL);
	if (!admin_file_read(a, call->site, &drains_file, &lines, call->diags))
		return OUTCOME_TRY_LATER;
	FOR_EACH (line, &lines) {
		struct drain drain = drain_of(&line->fields);
		if (!drain.queue || drain.until_epoch_s <= time(NULL))
			continue;
		if (as_notes)
			diag_note(call->diags, NOWHERE, "drained", "still, %s",
			    drain_in_words(a, &drain));
		else
			table_say(&table, admin_entry_as_json(a, &line->fields), "%s",
			    drain_in_words(a, &drain));
	}
	return OUTCOME_OK;
}

static bool is_of_same_queue(const struct admin_edit *edit, const struct pairs *old)
{
	return string_equals(pairs_get(old, "queue"), pairs_get(&edit->entry, "queue"));
}

/* Closing now does not call off next week's downtime. Drains that are over are cleared away. */
static bool is_outdated(const struct admin_edit *edit, const struct pairs *old)
{
	struct drain earlier = drain_of(old);
	struct drain later = drain_of(&edit->entry);
	int64_t now = time(NULL);
	return earlier.until_epoch_s <= now ||
	    (is_of_same_queue(edit, old) &&
	        (earlier.from_epoch_s == later.from_epoch_s ||
	            (earlier.from_epoch_s <= now && later.from_epoch_s <= now)));
}

static enum outcome start_edit(const struct invocation *call, struct admin_edit *edit)
{
	const char *queue = option_text(call, "in-queue");
	if (call->operands.count || option_values(call, "in-queue")->count > 1)
		return usage_error(call, "%s takes one queue, after --in-queue", call->entry->name);
	*edit = (struct admin_edit){ .file = &drains_file, .entry.arena = call->arena };
	pairs_set(&edit->entry, "queue", queue ? queue : EVERY_QUEUE);
	return OUTCOME_OK;
}

static enum outcome drain(struct invocation *call)
{
	struct arena *a = call->arena;
	struct admin_edit edit = { 0 };
	int64_t from_epoch_s = time(NULL);
	int64_t until_epoch_s = INT64_MAX;
	if (start_edit(call, &edit) != OUTCOME_OK ||
	    !option_moment(call, "from", FORWARD, &from_epoch_s) ||
	    !option_moment(call, "until", FORWARD, &until_epoch_s))
		return OUTCOME_USAGE;
	if (option_is_given(call, "list"))
		return list_drains(call, false);
	if (until_epoch_s <= from_epoch_s || until_epoch_s <= time(NULL))
		return usage_error(call, "--until must be in the future, and after --from");
	pairs_set(&edit.entry, "from", moment_utc(a, from_epoch_s));
	if (option_is_given(call, "until"))
		pairs_set(&edit.entry, "until", moment_utc(a, until_epoch_s));
	pairs_set(&edit.entry, "reason", option_text(call, "reason"));
	edit.event = "drained";
	edit.adds = true;
	edit.replaces = is_outdated;
	enum outcome outcome = admin_edit_apply(call, &edit);
	struct drain made = drain_of(&edit.entry);
	if (outcome != OUTCOME_OK)
		return outcome;
	admin_edit_say(call, &edit, drain_in_words(a, &made));
	if (!string_equals(made.queue, EVERY_QUEUE))
		diag_note(call->diags, NOWHERE, "drained",
		    "jobs that name no queue are still taken, and the scheduler may put them "
		    "there");
	return OUTCOME_OK;
}

static enum outcome undrain(struct invocation *call)
{
	struct admin_edit edit = { 0 };
	if (start_edit(call, &edit) != OUTCOME_OK)
		return OUTCOME_USAGE;
	edit.event = "undrained";
	edit.replaces = is_of_same_queue;
	enum outcome outcome = admin_edit_apply(call, &edit);
	if (outcome != OUTCOME_OK)
		return outcome;
	const char *queue = option_text(call, "in-queue");
	const char *place = queue ? arena_printf(call->arena, "the queue %s", queue) : "the site";
	if (edit.removed_count)
		admin_edit_say(call, &edit, arena_printf(call->arena, "opened %s", place));
	else
		diag_warning(
		    call->diags, NOWHERE, "nothing-to-lift", "%s has no drain of its own", place);
	return option_is_given(call, "dry-run") ? OUTCOME_OK : list_drains(call, true);
}

const struct command drain_command = {
	.operands = "",
	.details = "A job that is kept out gets exit status 75. Jobs that are already in are not "
	           "touched.\n"
	           "A TIME is like 2026-03-01T12:00, or like 2h, which counts from now.",
	.options =
	    (const struct command_option[]){ { "in-queue", "NAME", "Close only this queue.", 0 },
	        { "from", "TIME",
	            "Close then. Until then, admit only jobs whose wall time ends in time.", 0 },
	        { "until", "TIME", "Open again then. Default: at undrain.", 0 },
	        { "reason", "TEXT", "Why. Whoever is refused is told this.", 0 },
	        { "list", NULL, "List the drains, and change nothing.", 0 }, OPTION_DRY_RUN,
	        OPTION_JSON, { 0 } },
	.site_need = NEEDS_NO_RULES,
	.run = drain,
};

const struct command undrain_command = {
	.operands = "",
	.details =
	    "It also calls off the downtimes that are planned for the site, or for that queue.",
	.options = (const struct command_option[]){ { "in-queue", "NAME", "Open this queue.", 0 },
	    OPTION_DRY_RUN, OPTION_JSON, { 0 } },
	.site_need = NEEDS_NO_RULES,
	.run = undrain,
};
