/* Makes the table of subcommands from commands.def. */
#include "cmd/command.h"

#define COMMAND(name, audience, summary) extern const struct command name##_command;
#include "cmd/commands.def"
#undef COMMAND

const struct command_entry commands[] = {
#define COMMAND(name, audience, summary) { #name, audience, summary, &name##_command },
#include "cmd/commands.def"
	{ 0 },
};
