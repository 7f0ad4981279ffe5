#include "cmd/completion.h"

#include <stdio.h>

#include "cmd/codes.h"
#include "cmd/reference.h"

extern const char embedded_cmd_completion_sh[];

static void print_row(const char *prefix, const char *name, const char *words)
{
	if (*words)
		printf("\t'%s%s') echo '%s' ;;\n", prefix, name, words);
}

static void print_options(struct arena *a, const char *prefix, const struct command_option *option)
{
	struct text all = { .arena = a };
	struct text valued = { .arena = a };
	for (; option && option->name; option++) {
		text_add_item(&all, " ", arena_printf(a, "--%s", option->name));
		if (option->value_name)
			text_add_item(&valued, " ", arena_printf(a, "--%s", option->name));
	}
	print_row(prefix, "options", text_string(&all));
	print_row(prefix, "valued", text_string(&valued));
}

static void print_command(struct arena *a, const struct command_entry *entry)
{
	const char *prefix = arena_printf(a, "%s ", entry->name);
	const char *operands = entry->command->operands;
	const char *first = arena_strndup(a, operands, strcspn(operands, " "));
	print_options(a, prefix, entry->command->options);
	/* Words to choose from, as in up|down; placeholders are in capitals. */
	if (string_is_made_of(first, "abcdefghijklmnopqrstuvwxyz|-"))
		print_row(prefix, "operands", string_replace(a, first, "|", " "));
}

void completion_print_bash(const struct invocation *call)
{
	struct arena *a = call->arena;
	struct text names = { .arena = a };
	struct text keys = { .arena = a };
	printf("%s\n_cebatch_words() {\n\tcase $1 in\n", embedded_cmd_completion_sh);
	for (const struct command_entry *entry = commands; entry->name; entry++) {
		text_add_item(&names, " ", entry->name);
		print_command(a, entry);
	}
	for (const struct site_key *key = site_keys; key->name; key++)
		if (!*site_section_operand(key->section))
			text_add_item(
			    &keys, " ", arena_printf(a, "%s.%s=", key->section, key->name));
	print_options(a, "", common_options);
	print_row("", "commands", text_string(&names));
	for (const struct code_entry *row = code_entries; row->topic || row->code; row++)
		if (row->code)
			text_add_item(&names, " ", row->code);
	print_row("help ", "operands", text_string(&names));
	print_row("", "backends", BACKEND_NAMES);
	print_row("", "keys", text_string(&keys));
	puts("\tesac\n}");
}
