#include "cmd/manual.h"

#include <stdio.h>
#include <sysexits.h>

#include "cmd/examples.h"
#include "cmd/reference.h"

static const struct {
	int status;
	const char *meaning;
} exit_statuses[] = {
	{ OUTCOME_OK, "Success." },
	{ OUTCOME_JOB_FAILED,
	    "With --wait, a job failed, was cancelled or is stuck in an error state. With check, a "
	    "job cannot start." },
	{ OUTCOME_USAGE, "The command line is wrong." },
	{ OUTCOME_REFUSED,
	    "The job is wrong, or was refused for good. A scheduler's own words are passed on." },
	{ OUTCOME_NO_INPUT, "A JDL file, input file, proxy or record cannot be read." },
	{ EX_OSERR, "Out of memory." },
	{ OUTCOME_NOT_INSTALLED, "A module in libexec/cebatch is missing or cannot be loaded." },
	{ OUTCOME_CANNOT_WRITE, "Results cannot be written." },
	{ OUTCOME_TRY_LATER, "Try later; nothing was submitted or changed." },
	{ OUTCOME_UNKNOWN,
	    "The outcome is unknown, or only some of several jobs went in (their ids are printed). "
	    "Repeat the command with the --id that the message gives." },
	{ OUTCOME_BAD_SITE, "The site file is wrong." },
};

/* One line of roff that shows the text as it is. */
static const char *roff(struct arena *a, const char *text)
{
	static const char *const escapes[][2] = { { "\\", "\\e" }, { "-", "\\-" }, { "'", "\\(aq" },
		{ "\"", "\\(dq" }, { "`", "\\(ga" }, { "~", "\\(ti" }, { "^", "\\(ha" },
		{ "\n", " " } };
	for (size_t i = 0; i < COUNT_OF(escapes); i++)
		text = string_replace(a, text, escapes[i][0], escapes[i][1]);
	return *text == '.' ? arena_printf(a, "\\&%s", text) : text;
}

static void print_title(const char *title, int section, const char *name_line)
{
	printf(".TH %s %d \"\" \"cebatch " CEBATCH_VERSION "\"\n.nh\n.ad l\n.SH NAME\n%s\n", title,
	    section, name_line);
}

static void print_item(struct arena *a, const char *name, const char *meaning)
{
	printf(".TP\n\\fB%s\\fR\n%s\n", roff(a, name), roff(a, meaning));
}

static void print_options(struct arena *a, const struct command_option *option)
{
	for (; option && option->name; option++) {
		puts(".TP");
		if (option->letter)
			printf("\\fB\\-%c\\fR, ", option->letter);
		printf("\\fB\\-\\-%s\\fR", roff(a, option->name));
		if (option->value_name)
			printf(" \\fI%s\\fR", roff(a, option->value_name));
		printf("\n%s\n", roff(a, option->help));
	}
}

static void print_command(struct arena *a, const struct command_entry *entry)
{
	const struct command *command = entry->command;
	/* A long list of choices may break after each bar. */
	printf(".SS \"cebatch %s [OPTION]... %s\"\n%s\n", roff(a, entry->name),
	    string_replace(a, roff(a, command->operands), "|", "|\\:"), roff(a, entry->summary));
	if (command->details)
		puts(roff(a, command->details));
	print_options(a, command->options);
	for (const struct example *example = examples; example->command; example++)
		if (string_equals(example->command, entry->name))
			print_item(a,
			    arena_printf(a, "cebatch %s %s", entry->name, example->arguments),
			    example->purpose);
}

void manual_print_exit_statuses(const struct invocation *call)
{
	(void)call;
	puts("| Exit | Meaning |\n|---|---|");
	for (size_t i = 0; i < COUNT_OF(exit_statuses); i++)
		printf("| %d | %s |\n", exit_statuses[i].status, exit_statuses[i].meaning);
}

void manual_print_program(const struct invocation *call)
{
	struct arena *a = call->arena;
	print_title(
	    "CEBATCH", 1, "cebatch \\- translate grid job descriptions into batch submissions");
	puts(".SH SYNOPSIS\n\\fBcebatch\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR]... "
	     "[\\fIARGUMENT\\fR]...\n.br\n"
	     "\\fBcebatch \\-\\-version\\fR\n"
	     ".SH DESCRIPTION\n"
	     "cebatch reads a job in JDL, applies the site's rules, and submits it to Grid Engine, "
	     "PBS, Slurm or Mesos.\n"
	     "Results go to standard output.\n"
	     "Diagnostics go to standard error, each with its place in the input and a code in "
	     "brackets, which \\fBcebatch help\\fR \\fICODE\\fR explains.\n"
	     ".SH OPTIONS\nEvery command takes these.");
	print_options(a, common_options);
	puts(".SH COMMANDS");
	for (const struct command_entry *entry = commands; entry->name; entry++)
		print_command(a, entry);
	puts(".SH EXIT STATUS");
	for (size_t i = 0; i < COUNT_OF(exit_statuses); i++)
		print_item(
		    a, arena_printf(a, "%d", exit_statuses[i].status), exit_statuses[i].meaning);
	puts(".SH ENVIRONMENT");
	print_item(a, "CEBATCH_SITE", "The site file, unless --site names one.");
	print_item(a, "X509_USER_PROXY", "The submitter's proxy, unless --proxy names one.");
	print_item(
	    a, "X509_CERT_DIR, X509_VOMS_DIR", "What is trusted, unless the site file says.");
	print_item(
	    a, "XDG_STATE_HOME", "Holds the job records, unless the site file sets state_dir.");
	puts(".SH FILES");
	print_item(
	    a, "/etc/cebatch/site.conf", "The site file. Without one, built-in defaults apply.");
	print_item(a, "PREFIX/share/doc/cebatch/",
	    "The whole manual, and example site files. Start with docs/tutorial.md.");
	puts(".SH SEE ALSO\n.BR cebatch.conf (5),\n.BR qsub (1),\n.BR sbatch (1)");
}

static void print_section(struct arena *a, const struct site_key *first)
{
	printf(".SS \"[%s%s]\"\n", first->section, site_section_operand(first->section));
	for (const struct site_key *key = first; key->name; key++) {
		if (!string_equals(key->section, first->section))
			continue;
		printf(".TP\n\\fB%s\\fR = \\fI%s\\fR\n%s\n", key->name,
		    roff(a, site_key_expectation(a, key)), roff(a, key->help));
		if (key->default_text)
			printf("Default: %s.\n", roff(a, key->default_text));
	}
}

void manual_print_site_file(const struct invocation *call)
{
	print_title("CEBATCH.CONF", 5, "cebatch.conf \\- the site file of cebatch");
	puts(".SH SYNOPSIS\n.I /etc/cebatch/site.conf\n"
	     ".SH DESCRIPTION\n"
	     "The file has [section] headers, and key = value lines under them.\n"
	     "A comment starts with ; or #.\n"
	     "A value goes on over the next line while a bracket is open, and after && or ||.\n"
	     "An unknown section or key is an error.\n.PP\n"
	     "Rules apply in the order of the file, and each sees what the earlier ones did.\n"
	     "Their conditions are JDL expressions over the fields that \\fBcebatch describe\\fR "
	     "prints.\n"
	     ".SH SECTIONS");
	for (const struct site_key *key = site_keys; key->name; key++)
		if (site_key_opens_section(key))
			print_section(call->arena, key);
	puts(".SS [glue]\n"
	     "Each key is a GLUE attribute that the site publishes, and its value a JDL "
	     "expression.\n"
	     "A job's CERequirements are checked against them.\n"
	     ".SH EXAMPLES\n.EX\n[site]\nbackend = pbs\ncores_per_host = 8\n\\&\n"
	     "[rule gpu]\nwhen = gpus > 0\nqueue = GPU\nwhole_nodes = yes\n.EE\n"
	     ".SH SEE ALSO\n.BR cebatch (1)");
}
