/* Makes the table of subcommands from commands.def. */
#include "base/full_only.h"
#include "cmd/command.h"

#define COMMAND(name, summary) extern const struct command name##_command;
#define FULL_COMMAND COMMAND
#include "cmd/commands.def"
#undef COMMAND
#undef FULL_COMMAND

const struct command_entry commands[] = {
#define COMMAND(name, summary) { #name, summary, &name##_command },
#define FULL_COMMAND(name, summary) { #name, summary, FULL_ONLY(&name##_command) },
#include "cmd/commands.def"
	{ 0 },
};
