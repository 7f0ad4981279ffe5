#include "cmd/admin_edit.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/json_text.h"
#include "jobs/events.h"

json_t *admin_entry_as_json(struct arena *a, const struct pairs *entry)
{
	json_t *object = json_object();
	FOR_EACH (field, entry)
		json_object_set_new(object, string_replace(a, field->name, "-", "_"),
		    json_from_text(a, field->value));
	return object;
}

void admin_edit_say(
    const struct invocation *call, const struct admin_edit *edit, const char *sentence)
{
	struct table table = command_table(call, NULL);
	json_t *row = admin_entry_as_json(call->arena, &edit->entry);
	json_object_set_new(row, "action", json_string(call->entry->name));
	table_say(
	    &table, row, "%s%s", option_is_given(call, "dry-run") ? "dry run: " : "", sentence);
}

static void log_edit(const struct invocation *call, const struct admin_edit *edit)
{
	struct pairs fields = { .arena = call->arena };
	FOR_EACH (field, &edit->entry)
		pairs_set(
		    &fields, string_replace(call->arena, field->name, "-", "_"), field->value);
	event_log(call->site, edit->event, &fields);
}

static enum outcome rewrite(const struct invocation *call, struct admin_edit *edit)
{
	struct arena *a = call->arena;
	struct admin_lines lines = { 0 };
	if (!admin_file_read(a, call->site, edit->file, &lines, call->diags))
		return OUTCOME_TRY_LATER;
	FOR_EACH (line, &lines) {
		if (line->fields.count && edit->replaces(edit, &line->fields)) {
			line->text = NULL;
			edit->removed_count++;
		}
	}
	if (edit->adds) {
		struct pairs signature = { .arena = a };
		pairs_set(&signature, "by",
		    getenv("SUDO_USER") ? getenv("SUDO_USER") : event_actor(call->site));
		pairs_set(&signature, "at", moment_utc(a, time(NULL)));
		VECTOR_PUSH(a, &lines,
		    (struct admin_line){
		        .text = arena_printf(a, "%s %s", pairs_for_file(&edit->entry),
		            pairs_for_file(&signature)) });
	}
	if (option_is_given(call, "dry-run") || !(edit->adds || edit->removed_count))
		return OUTCOME_OK;
	if (!admin_file_write(a, call->site, edit->file, &lines, call->diags))
		return OUTCOME_CANNOT_WRITE;
	log_edit(call, edit);
	return OUTCOME_OK;
}

enum outcome admin_edit_apply(const struct invocation *call, struct admin_edit *edit)
{
	enum { VALUE_MAX_BYTES = 1000 };
	FOR_EACH (field, &edit->entry)
		if (!*field->value || strlen(field->value) > VALUE_MAX_BYTES)
			return usage_error(call, "the %s must have between 1 and %d bytes",
			    field->name, VALUE_MAX_BYTES);
	if (!admin_check(call->arena, call->site, edit->file->name, call->diags))
		return OUTCOME_TRY_LATER;
	if (option_is_given(call, "dry-run"))
		return rewrite(call, edit);
	int lock_fd = admin_file_lock(call->arena, call->site, edit->file, call->diags);
	if (lock_fd < 0)
		return OUTCOME_CANNOT_WRITE;
	enum outcome outcome = rewrite(call, edit);
	close(lock_fd);
	return outcome;
}
