/* What --help prints, from the tables of commands and options. */
#pragma once

#include <stdio.h>

#include "cmd/command.h"

void help_print_overview(FILE *out);
void help_print_command(const struct command_entry *entry);
