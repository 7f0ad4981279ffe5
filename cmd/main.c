#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/spelling.h"
#include "cmd/context.h"
#include "cmd/help.h"
#include "cmd/script_help.h"
#include "cron/heartbeat.h"
#include "gateway/scripts.h"

static enum outcome find_command(struct invocation *call, const char *name)
{
	struct spelling spelling = { .written = name };
	for (const struct command_entry *entry = commands; entry->name; entry++) {
		if (string_equals(entry->name, name)) {
			call->entry = entry;
			return OUTCOME_OK;
		}
		spelling_offer(&spelling, entry->name);
	}
	if (*name == '-') {
		usage_error(call, "name a command before %s", string_excerpt(call->arena, name));
		return OUTCOME_USAGE;
	}
	usage_error(call, "there is no command %s", string_excerpt(call->arena, name));
	if (spelling.best)
		diag_hint(call->diags, "did you mean %s?", spelling.best);
	return OUTCOME_USAGE;
}

/* How many words a common option takes together with its value; 0 for any other word. */
static int common_option_words(struct arena *a, const char *word)
{
	const char *name = arena_strndup(a, word, strcspn(word, "="));
	for (const struct command_option *option = common_options; option->name; option++)
		if (option->value_name &&
		    string_equals(name, arena_printf(a, "--%s", option->name)))
			return strchr(word, '=') ? 1 : 2;
	return 0;
}

/* The common options may also stand before the command's name, which then moves to the front. */
static char **command_first(struct arena *a, int argc, char **argv)
{
	char **words = arena_copy(a, argv + 1, (size_t)argc * sizeof *argv);
	int position = 0;
	while (position < argc - 1 && *words[position] == '-' &&
	    common_option_words(a, words[position]))
		position += common_option_words(a, words[position]);
	if (position < argc - 1) {
		char *name = words[position];
		memmove(words + 1, words, (size_t)position * sizeof *words);
		words[0] = name;
	}
	return words;
}

static enum outcome run_command(struct invocation *call, int argc, char **argv)
{
	char **words = command_first(call->arena, argc, argv);
	enum outcome outcome = find_command(call, words[0]);
	if (outcome != OUTCOME_OK)
		return outcome;
	outcome = command_parse(call, argc - 1, words);
	if (outcome != OUTCOME_OK)
		return outcome;
	if (option_is_given(call, "help")) {
		help_print_command(call->entry);
		return OUTCOME_OK;
	}
	if (script_help_answer(call))
		return OUTCOME_OK;
	const struct command *command = call->entry->command;
	if (command->site_need == LOADS_SITE_ITSELF)
		return command->run(call);
	call->site = command_load_site(call, NULL, command->site_need);
	if (!call->site)
		return OUTCOME_BAD_SITE;
	if (call->diags->error_count)
		return OUTCOME_USAGE;
	call->diags->warnings_are_errors = option_is_given(call, "strict");
	outcome = command->run(call);
	if (command->cron_period_s && !option_is_given(call, "dry-run") &&
	    outcome != OUTCOME_USAGE &&
	    (option_is_given(call, "quiet") || option_is_given(call, "all-users")))
		heartbeat_note(call->arena, call->site, call->entry->name, outcome);
	return outcome;
}

/* A link with the name of one of BLAH's programs stands for a command, and fails as they do. */
static enum outcome run_link(struct invocation *call, int argc, const char *name)
{
	struct strings words = { 0 };
	strings_add(call->arena, &words, "cebatch");
	if (!string_equals(name, "blahpd"))
		strings_add(call->arena, &words, "blah");
	strings_add(call->arena, &words, name);
	for (int i = 1; i <= argc; i++)
		strings_add(call->arena, &words, call->argv[i]);
	enum outcome outcome = run_command(call, (int)words.count - 1, (char **)words.items);
	return outcome == OUTCOME_OK || outcome == OUTCOME_NOT_INSTALLED ? outcome
	                                                                 : OUTCOME_JOB_FAILED;
}

static enum outcome dispatch(struct invocation *call, int argc)
{
	const char *name = argc ? path_base_name(call->argv[0]) : "";
	if (string_equals(name, "blahpd") || is_script_name(call->arena, name))
		return run_link(call, argc, name);
	const char *first = argc > 1 ? call->argv[1] : NULL;
	if (!first) {
		help_print_overview(stderr);
		return OUTCOME_USAGE;
	}
	if (string_equals(first, "--version"))
		puts("cebatch " CEBATCH_VERSION);
	else if (string_equals(first, "--help") || string_equals(first, "-h"))
		help_print_overview(stdout);
	else
		return run_command(call, argc, call->argv);
	return OUTCOME_OK;
}

/* A daemon may start us with SIGCHLD ignored, or with a standard stream closed. */
static void take_over_from_parent(void)
{
	signal(SIGCHLD, SIG_DFL);
	signal(SIGXFSZ, SIG_IGN); /* a file size limit is then an error like a full disk */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
}

int main(int argc, char **argv)
{
	take_over_from_parent();
	struct arena *a = arena_new();
	struct invocation call = {
		.arena = a, .diags = &(struct diags){ .arena = a }, .argv = argv
	};
	enum outcome outcome = dispatch(&call, argc);
	if (fflush(stdout) != 0 || ferror(stdout)) {
		diag_error(call.diags, NOWHERE, "unwritable", "cannot write the results: %s",
		    strerror(errno));
		outcome = outcome_combine(outcome, OUTCOME_CANNOT_WRITE);
	}
	diags_print(call.diags, stderr);
	arena_free(a);
	int highest = call.entry ? call.entry->command->highest_status : 0;
	return highest && (int)outcome > highest ? highest : (int)outcome;
}
