#include "cmd/help.h"

#include "base/spelling.h"
#include "cmd/codes.h"
#include "cmd/examples.h"

enum { MEANING_COLUMN = 24 };

static const char *const audience_titles[] = {
	[FOR_USERS] = "For anyone who submits jobs",
	[FOR_SETTING_UP] = "For the admin who sets up a site",
	[FOR_OPERATING] = "For the admin who runs it",
	[FOR_CRON] = "For cron and the scheduler",
	[FOR_MESOS] = "For Mesos clusters",
	[FOR_GATEWAYS] = "For gateways",
	[FOR_EVERYONE] = "For looking things up",
};

void help_print_overview(FILE *out)
{
	fputs("Usage: cebatch COMMAND [OPTION]... [ARGUMENT]...\n"
	      "Turns a grid job description (JDL) into the right batch submission, and says why.\n",
	    out);
	for (const struct command_entry *entry = commands; entry->name; entry++) {
		if (entry == commands || entry->audience != entry[-1].audience)
			fprintf(out, "\n%s:\n", audience_titles[entry->audience]);
		fprintf(out, "  %-10s %s\n", entry->name, entry->summary);
	}
	fputs("\nEvery command takes --site FILE, --backend NAME, --set SECTION.KEY=VALUE and "
	      "--help.\n"
	      "To try a job with no scheduler: cebatch submit --backend local --wait job.jdl\n",
	    out);
}

static void print_options(const struct command_option *option)
{
	for (; option && option->name; option++) {
		int width = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
		width += printf("--%s", option->name);
		if (option->value_name)
			width += printf(" %s", option->value_name);
		if (width >= MEANING_COLUMN) {
			putchar('\n');
			width = 0;
		}
		printf("%*s%s\n", MEANING_COLUMN - width, "", option->help);
	}
}

void help_print_command(const struct command_entry *entry)
{
	const struct command *command = entry->command;
	printf("Usage: cebatch %s [OPTION]...%s%s\n%s\n", entry->name,
	    *command->operands ? " " : "", command->operands, entry->summary);
	if (command->details)
		printf("\n%s\n", command->details);
	puts("\nOptions:");
	print_options(command->options);
	print_options(common_options);
	puts("\nExamples:");
	for (const struct example *example = examples; example->command; example++)
		if (string_equals(example->command, entry->name))
			printf("  cebatch %s%s%s\n      %s\n", entry->name,
			    *example->arguments ? " " : "", example->arguments, example->purpose);
}

/* A word may be both a command and a code, as history is. */
static enum outcome help(struct invocation *call)
{
	if (call->operands.count > 1)
		return usage_error(call, "help takes one command or code");
	if (!call->operands.count) {
		help_print_overview(stdout);
		return OUTCOME_OK;
	}
	struct arena *a = call->arena;
	const char *word =
	    string_replace(a, string_replace(a, call->operands.items[0], "[", ""), "]", "");
	struct spelling spelling = { .written = word };
	bool is_known = false;
	for (const struct command_entry *entry = commands; entry->name; entry++) {
		spelling_offer(&spelling, entry->name);
		if (string_equals(entry->name, word)) {
			help_print_command(entry);
			is_known = true;
		}
	}
	for (const struct code_entry *row = code_entries; row->topic || row->code; row++) {
		if (!row->code)
			continue;
		spelling_offer(&spelling, row->code);
		if (string_equals(row->code, word)) {
			printf("%s[%s]\n%s\nWhat to do: %s\n", is_known ? "\n" : "", row->code,
			    row->meaning, row->fix);
			is_known = true;
		}
	}
	if (is_known)
		return OUTCOME_OK;
	usage_error(call, "there is no command or code %s", string_excerpt(a, word));
	if (spelling.best)
		diag_hint(call->diags, "did you mean %s?", spelling.best);
	return OUTCOME_USAGE;
}

const struct command help_command = {
	.operands = "[COMMAND|CODE]",
	.details = "With neither, it lists the commands. It reads no site file.",
	.site_need = LOADS_SITE_ITSELF,
	.run = help,
};
