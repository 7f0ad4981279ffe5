/* The manual pages cebatch(1) and cebatch.conf(5), in roff. */
#pragma once

#include "cmd/command.h"

void manual_print_program(const struct invocation *call);
void manual_print_site_file(const struct invocation *call);
/* The exit statuses of cebatch(1), as Markdown. */
void manual_print_exit_statuses(const struct invocation *call);
