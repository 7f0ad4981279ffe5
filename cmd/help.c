#include "cmd/help.h"

enum { MEANING_COLUMN = 24 };

void help_print_overview(FILE *out)
{
	fputs(
	    "Usage: cebatch COMMAND [OPTION]... [ARGUMENT]...\n"
	    "Turns a grid job description (JDL) into the right batch submission, and says why.\n\n",
	    out);
	for (const struct command_entry *entry = commands; entry->name; entry++)
		fprintf(out, "  %-10s %s\n", entry->name, entry->summary);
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
}
