/* `cancel /mrun/2026-12-25`: any Marathon app, by its id. */
#pragma once

#include "cmd/command.h"

enum outcome cancel_app(const struct invocation *call, const char *app_id);
