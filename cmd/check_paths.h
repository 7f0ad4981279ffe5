/* The part of check --config that looks at this host's files. */
#pragma once

#include "cmd/command.h"

void check_paths(const struct invocation *call, const struct site *site, struct diags *findings);
