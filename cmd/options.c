#include "cmd/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <string.h>

#include "base/spelling.h"
#include "base/units.h"
#include "cmd/command.h"

enum { FIRST_LONG_OPTION = 256 };

const struct command_option common_options[] = {
	{ "site", "FILE", "The site file. Default: $CEBATCH_SITE, else /etc/cebatch/site.conf.",
	    0 },
	{ "backend", "NAME", "Use this back end: " BACKEND_NAMES ".", 0 },
	{ "set", "SECTION.KEY=VALUE", "Override one key of the site file. May repeat.", 0 },
	{ "help", NULL, "Print this help.", 'h' },
	{ 0 },
};

/* The command's options and then the common ones; NULL after the last. */
static const struct command_option *option_at(const struct command *command, size_t position)
{
	const struct command_option *option = command->options;
	for (; option && option->name; option++, position--)
		if (position == 0)
			return option;
	return position < COUNT_OF(common_options) - 1 ? &common_options[position] : NULL;
}

enum outcome usage_error(const struct invocation *call, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	diag_error(
	    call->diags, NOWHERE, "usage", "%s", arena_vprintf(call->arena, format, arguments));
	va_end(arguments);
	diag_hint(call->diags, "see cebatch %s%s--help", call->entry ? call->entry->name : "",
	    call->entry ? " " : "");
	return OUTCOME_USAGE;
}

static enum outcome report_bad_option(
    const struct invocation *call, bool lacks_value, const char *word)
{
	if (lacks_value)
		return usage_error(call, "%s needs a value", word);
	struct spelling spelling = { .written =
		                         arena_strndup(call->arena, word, strcspn(word, "=")) };
	for (size_t i = 0; option_at(call->entry->command, i); i++)
		spelling_offer(&spelling,
		    arena_printf(call->arena, "--%s", option_at(call->entry->command, i)->name));
	usage_error(
	    call, "%s does not take %s", call->entry->name, string_excerpt(call->arena, word));
	if (spelling.best)
		diag_hint(call->diags, "did you mean %s?", spelling.best);
	return OUTCOME_USAGE;
}

enum outcome command_parse(struct invocation *call, int argc, char **argv)
{
	struct arena *a = call->arena;
	const struct command *command = call->entry->command;
	size_t count = 0;
	while (option_at(command, count))
		count++;
	struct option *long_options = arena_alloc(a, (count + 1) * sizeof *long_options);
	struct text letters = { .arena = a };
	text_add(&letters, command->stops_at_operand ? "+:" : "-:");
	for (size_t i = 0; i < count; i++) {
		const struct command_option *option = option_at(command, i);
		long_options[i] = (struct option){ option->name,
			option->value_name ? required_argument : no_argument, NULL,
			option->letter ? option->letter : FIRST_LONG_OPTION + (int)i };
		if (option->letter)
			text_printf(
			    &letters, "%c%s", option->letter, option->value_name ? ":" : "");
	}

	call->option_values = arena_alloc(a, count * sizeof *call->option_values);
	for (int found;
	     (found = getopt_long(argc, argv, letters.data, long_options, NULL)) != -1;) {
		if (found == '?' && optopt > 0 && optopt < FIRST_LONG_OPTION)
			return report_bad_option(call, false, arena_printf(a, "-%c", optopt));
		if (found == '?' || found == ':')
			return report_bad_option(call, found == ':', argv[optind - 1]);
		if (found == 1)
			strings_add(a, &call->operands, optarg);
		for (size_t i = 0; found != 1 && i < count; i++)
			if (long_options[i].val == found)
				strings_add(a, &call->option_values[i], optarg ? optarg : "");
	}
	for (int i = optind; i < argc; i++)
		strings_add(a, &call->operands, argv[i]);
	return OUTCOME_OK;
}

const struct strings *option_values(const struct invocation *call, const char *name)
{
	static const struct strings none;
	for (size_t i = 0; call->option_values && option_at(call->entry->command, i); i++)
		if (string_equals(option_at(call->entry->command, i)->name, name))
			return &call->option_values[i];
	return &none;
}

const char *option_text(const struct invocation *call, const char *name)
{
	const struct strings *values = option_values(call, name);
	return values->count ? values->items[values->count - 1] : NULL;
}

bool option_is_given(const struct invocation *call, const char *name)
{
	return option_text(call, name) != NULL;
}

bool option_integer(
    const struct invocation *call, const char *name, int64_t min, int64_t max, int64_t *value)
{
	const char *text = option_text(call, name);
	if (!text || (parse_integer(text, value) && *value >= min && *value <= max))
		return true;
	usage_error(call, "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not %s", name,
	    min, max, string_excerpt(call->arena, text));
	return false;
}

bool option_moment(
    const struct invocation *call, const char *name, enum direction direction, int64_t *epoch_s)
{
	const char *text = option_text(call, name);
	if (!text || moment_parse(text, direction, epoch_s))
		return true;
	usage_error(call, "--%s takes a time such as " MOMENT_EXAMPLES ", not %s", name,
	    string_excerpt(call->arena, text));
	return false;
}

struct table command_table(const struct invocation *call, const struct column *columns)
{
	return (struct table){ .arena = call->arena,
		.columns = columns,
		.is_json = option_is_given(call, "json"),
		.is_quiet = option_is_given(call, "quiet") };
}
