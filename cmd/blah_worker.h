/* The command that blahpd runs through sudo. */
#pragma once

#include "cmd/command.h"

/* `site` has blah.config taken in. Empty means that call->diags says why. */
struct strings blah_worker_command(const struct invocation *call, const struct site *site);
