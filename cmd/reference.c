/* The code's own tables as Markdown, for people and for the manual. */
#include "cmd/reference.h"

#include <stdio.h>

#include "base/units.h"
#include "cmd/codes.h"
#include "cmd/completion.h"
#include "cmd/examples.h"
#include "cmd/manual.h"
#include "cmd/script_help.h"
#include "site/glue.h"
#include "translators/read/attributes.h"
#include "translators/read/known_attributes.h"

bool site_key_opens_section(const struct site_key *key)
{
	for (const struct site_key *earlier = site_keys; earlier < key; earlier++)
		if (string_equals(earlier->section, key->section))
			return false;
	return true;
}

const char *site_section_operand(const char *section)
{
	return site_section_is_named(section) ? " NAME" : "";
}

static const char *cell(struct arena *a, const char *text)
{
	text = string_replace(a, string_replace(a, text, "|", "\\|"), "*", "\\*");
	return string_replace(a, string_replace(a, text, "$", "\\$"), "\n", " ");
}

static void print_site_keys(const struct invocation *call)
{
	struct arena *a = call->arena;
	const char *section = NULL;
	for (const struct site_key *first = site_keys; first->name; first++) {
		if (!site_key_opens_section(first))
			continue;
		printf("%s### [%s%s]\n\n| Key | Takes | Default | Meaning |\n|---|---|---|---|\n",
		    section ? "\n" : "", first->section, site_section_operand(first->section));
		section = first->section;
		for (const struct site_key *key = first; key->name; key++)
			if (string_equals(key->section, section))
				printf("| `%s` | %s | %s | %s |\n", key->name,
				    site_key_expectation(a, key),
				    key->default_text ? key->default_text : "", cell(a, key->help));
	}
}

static void print_attributes(const struct invocation *call)
{
	struct text for_brokers = { .arena = call->arena };
	puts("| Attribute | Meaning |\n|---|---|");
	for (const struct known_attribute *row = known_attributes; row->name; row++) {
		if (row->use == ATTRIBUTE_BROKER)
			text_add_item(&for_brokers, ", ", row->name);
		else if (row->use == ATTRIBUTE_NOT_BUILT)
			printf("| `%s` | Reported as unused: %s. |\n", row->name,
			    cell(call->arena, row->help));
		else
			printf("| `%s` | %s%s |\n", row->name, cell(call->arena, row->help),
			    row->use == ATTRIBUTE_INHERITED ? " Nodes inherit it." : "");
	}
	printf("\nFor brokers only, and covered by one note: %s.\n", text_string(&for_brokers));
}

static void print_glue(const struct invocation *call)
{
	static const char *const scopes[] = { "the job", "each host", "each core" };
	(void)call;
	puts("| Name | Requests | Unit | Applies to |\n|---|---|---|---|");
	for (const struct glue_attribute *row = glue_attributes; row->name; row++) {
		const char *key = row->resource == RESOURCE_CPU_S
		    ? ", or each core with `cpu_time = core`"
		    : ", or each core with `memory = core`";
		printf("| `%s` | %s | %s | %s%s |\n", row->name, resource_name(row->resource),
		    row->scale == MINUTE_S ? "minutes" : resource_unit(row->resource),
		    scopes[row->scope], row->has_site_scope ? key : "");
	}
}

static void print_options(struct arena *a, const struct command_option *option)
{
	if (option && option->name)
		puts("\n| Option | Meaning |\n|---|---|");
	for (; option && option->name; option++)
		printf("| `%s--%s%s%s` | %s |\n",
		    option->letter ? arena_printf(a, "-%c, ", option->letter) : "", option->name,
		    option->value_name ? " " : "",
		    option->value_name ? cell(a, option->value_name) : "", cell(a, option->help));
}

static void print_commands(const struct invocation *call)
{
	puts("### Every command");
	print_options(call->arena, common_options);
	for (const struct command_entry *entry = commands; entry->name; entry++) {
		const struct command *command = entry->command;
		printf("\n### %s\n\n`cebatch %s [OPTION]...%s%s`\n\n%s%s%s\n", entry->name,
		    entry->name, *command->operands ? " " : "", command->operands,
		    cell(call->arena, entry->summary), command->details ? " " : "",
		    command->details ? cell(call->arena, command->details) : "");
		print_options(call->arena, command->options);
		puts("\n```sh");
		for (const struct example *example = examples; example->command; example++)
			if (string_equals(example->command, entry->name))
				printf("# %s\ncebatch %s%s%s\n", example->purpose, entry->name,
				    *example->arguments ? " " : "", example->arguments);
		puts("```");
	}
}

static void print_diagnostics(const struct invocation *call)
{
	struct arena *a = call->arena;
	for (const struct code_entry *row = code_entries; row->topic || row->code; row++) {
		if (row->topic)
			printf("%s## %s\n\n| Code | Meaning | What to do |\n|---|---|---|\n",
			    row == code_entries ? "" : "\n", row->topic);
		else
			printf("| `%s` | %s | %s |\n", row->code, cell(a, row->meaning),
			    string_replace(a, cell(a, row->fix), "_PARAM_", "`_PARAM_`"));
	}
}

static enum outcome reference(struct invocation *call)
{
	static const struct {
		const char *name;
		void (*print)(const struct invocation *);
	} tables[] = {
		{ "site-keys", print_site_keys },
		{ "attributes", print_attributes },
		{ "glue", print_glue },
		{ "commands", print_commands },
		{ "exit-statuses", manual_print_exit_statuses },
		{ "diagnostics", print_diagnostics },
		{ "script-flags", script_help_print_flags },
		{ "man", manual_print_program },
		{ "site-man", manual_print_site_file },
		{ "bash-completion", completion_print_bash },
	};
	for (size_t i = 0; call->operands.count == 1 && i < COUNT_OF(tables); i++) {
		if (string_equals(tables[i].name, call->operands.items[0])) {
			tables[i].print(call);
			return OUTCOME_OK;
		}
	}
	return usage_error(call, "reference takes one of %s",
	    string_replace(call->arena, call->entry->command->operands, "|", ", "));
}

const struct command reference_command = {
	.operands = "site-keys|attributes|glue|commands|exit-statuses|diagnostics|script-flags|"
	            "man|site-man|bash-completion",
	.details = "The last three are the two manual pages and the completion script. "
	           "The others are Markdown.",
	.run = reference
};
