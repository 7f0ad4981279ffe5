/* ban and unban. */
#include <pwd.h>
#include <strings.h>

#include "base/json_text.h"
#include "cmd/admin_edit.h"
#include "cmd/control.h"
#include "jobs/admission.h"
#include "jobs/selector.h"

#define ONE_TARGET "one of --subject, --token-subject, --vo and --user"

static const struct column columns[] = {
	{ .heading = "KIND", .key = "kind" },
	{ .heading = "NAME", .key = "name" },
	{ .heading = "SINCE", .key = "at" },
	{ .heading = "BY", .key = "by" },
	{ .heading = "REASON", .key = "reason", .if_absent = "" },
	{ 0 },
};

static enum outcome list_bans(const struct invocation *call)
{
	struct arena *a = call->arena;
	struct admin_lines lines = { 0 };
	struct table table = command_table(call, columns);
	if (!admin_file_read(a, call->site, &bans_file, &lines, call->diags))
		return OUTCOME_TRY_LATER;
	FOR_EACH (line, &lines) {
		const struct pair *target = ban_target(&line->fields);
		if (!target)
			continue;
		json_t *row = json_pack(
		    "{s:s, s:o}", "kind", target->name, "name", json_from_text(a, target->value));
		json_object_update_new(row, admin_entry_as_json(a, &line->fields));
		table_add(&table, row, NULL);
	}
	if (table.cells.count)
		table_print(&table);
	return OUTCOME_OK;
}

static bool bans_the_same(const struct admin_edit *edit, const struct pairs *old)
{
	const struct pair *wanted = ban_target(&edit->entry);
	const char *value = pairs_get(old, wanted->name);
	struct arena *a = edit->entry.arena;
	if (value && string_equals(wanted->name, "subject"))
		return strcasecmp(subject_in_usual_form(a, value),
		           subject_in_usual_form(a, wanted->value)) == 0;
	if (value && string_equals(wanted->name, "vo"))
		return strcasecmp(value, wanted->value) == 0;
	return string_equals(value, wanted->value);
}

/* Returns how many targets the command line names. */
static size_t read_targets(const struct invocation *call, struct admin_edit *edit)
{
	size_t count = 0;
	*edit = (struct admin_edit){
		.file = &bans_file, .entry.arena = call->arena, .replaces = bans_the_same
	};
	for (const char *const *kind = ban_kinds; *kind; kind++) {
		pairs_set(&edit->entry, *kind, option_text(call, *kind));
		count += option_values(call, *kind)->count;
	}
	return count;
}

/* A ban that can match nobody looks just like one that works. */
static void warn_of_unlikely(const struct invocation *call, const struct pair *target)
{
	const char *subject = string_equals(target->name, "subject")
	    ? subject_in_usual_form(call->arena, target->value)
	    : NULL;
	if (subject && (*subject != '/' || subject == strrchr(subject, '/')))
		diag_warning(call->diags, NOWHERE, "ban-unlikely",
		    "only a whole subject matches, such as /DC=org/O=Lab/CN=Name");
	else if (subject && subject_seems_of_proxy(subject))
		diag_warning(call->diags, NOWHERE, "ban-unlikely",
		    "if this is the subject of a proxy, ban its owner: leave out %s",
		    strrchr(subject, '/'));
	if (string_equals(target->name, "vo") && strpbrk(target->value, "/, "))
		diag_warning(call->diags, NOWHERE, "ban-unlikely",
		    "--vo takes the name of one VO, such as cms, and no FQAN");
	if (string_equals(target->name, "user") && !string_is_made_of(target->value, DIGITS) &&
	    !getpwnam(target->value))
		diag_warning(call->diags, NOWHERE, "ban-unlikely", "this host has no account %s",
		    target->value);
}

static enum outcome ban(struct invocation *call)
{
	struct admin_edit edit;
	size_t target_count = read_targets(call, &edit);
	if (!target_count && !call->operands.count && !option_is_given(call, "reason") &&
	    !option_is_given(call, "cancel"))
		return list_bans(call);
	if (target_count != 1 || call->operands.count)
		return usage_error(call, "ban takes " ONE_TARGET);
	pairs_set(&edit.entry, "reason", option_text(call, "reason"));
	edit.event = "banned";
	edit.adds = true;
	enum outcome outcome = admin_edit_apply(call, &edit);
	if (outcome != OUTCOME_OK)
		return outcome;
	const struct pair *target = ban_target(&edit.entry);
	warn_of_unlikely(call, target);
	admin_edit_say(call, &edit,
	    arena_printf(call->arena, "banned the %s %s", target->name, target->value));
	if (!option_is_given(call, "cancel"))
		return OUTCOME_OK;
	struct selection selection;
	outcome = selection_read(call, &selection);
	return outcome == OUTCOME_OK ? control_selected(call, &selection, ACTION_CANCEL) : outcome;
}

static enum outcome unban(struct invocation *call)
{
	struct admin_edit edit;
	if (read_targets(call, &edit) != 1 || call->operands.count)
		return usage_error(call, "unban takes " ONE_TARGET);
	edit.event = "unbanned";
	enum outcome outcome = admin_edit_apply(call, &edit);
	const struct pair *target = ban_target(&edit.entry);
	if (outcome == OUTCOME_OK && edit.removed_count)
		admin_edit_say(call, &edit,
		    arena_printf(call->arena, "unbanned the %s %s", target->name, target->value));
	else if (outcome == OUTCOME_OK)
		diag_warning(call->diags, NOWHERE, "nothing-to-lift", "the %s %s is not banned",
		    target->name, target->value);
	return outcome;
}

/* clang-format off */
#define OPTIONS_OF_TARGETS \
	{ "subject", "DN", "A certificate's subject, such as /DC=org/O=Lab/CN=Name.", 0 }, \
	{ "token-subject", "SUB", "A token's subject.", 0 }, \
	{ "vo", "NAME", "A VO.", 0 }, \
	{ "user", "NAME", "An account.", 0 }
/* clang-format on */

const struct command ban_command = {
	.operands = "",
	.details =
	    "Takes " ONE_TARGET "; with none, lists the bans.\n"
	    "A ban binds those who submit through cebatch. A local account can still call qsub.",
	.options = (const struct command_option[]){ OPTIONS_OF_TARGETS,
	    { "reason", "TEXT", "Why. Whoever is refused is told this.", 0 },
	    { "cancel", NULL, "Also cancel the jobs that they have, in all accounts.", 0 },
	    OPTION_DRY_RUN, OPTION_JSON, { 0 } },
	.site_need = NEEDS_NO_RULES,
	.run = ban,
};

const struct command unban_command = {
	.operands = "",
	.options = (const struct command_option[]){ OPTIONS_OF_TARGETS, OPTION_DRY_RUN, OPTION_JSON,
	    { 0 } },
	.site_need = NEEDS_NO_RULES,
	.run = unban,
};
