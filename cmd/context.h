/* In context.c, for commands that start others. */
#pragma once

#include "cmd/command.h"

/* The site file in use, or NULL for the built-in defaults. */
const char *command_site_path(const struct invocation *call);
