/* Bash completion: completion.sh, and the tables that it looks words up in. */
#pragma once

#include "cmd/command.h"

void completion_print_bash(const struct invocation *call);
