/* What BLAH's scripts answer to --help. */
#pragma once

#include "cmd/command.h"

/* Prints the help and returns true if the call is `blah SCRIPT --help`. */
bool script_help_answer(const struct invocation *call);
/* The flags of the submit scripts, as Markdown. */
void script_help_print_flags(const struct invocation *call);
