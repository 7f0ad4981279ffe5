/* What `show --json` prints, for people. */
#pragma once

#include <jansson.h>

#include "base/arena.h"

const char *show_as_text(struct arena *a, const json_t *story);
