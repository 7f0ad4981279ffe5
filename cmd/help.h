/* What --help and `cebatch help` print, from the tables of commands, examples and codes. */
#pragma once

#include <stdio.h>

#include "cmd/command.h"

void help_print_overview(FILE *out);
void help_print_command(const struct command_entry *entry);
