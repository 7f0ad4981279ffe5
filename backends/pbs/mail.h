/* Undoes what mail programs and list archives do to the output of PBS. */
#pragma once

#include "backends/backend.h"

/* Without the "> " that mail programs put before each line, and their encodings. */
const char *pbs_unquoted(struct arena *a, const char *text);
/* With each "name = value" of qmgr or pbsnodes -a on one line again. */
const char *pbs_unwrapped(struct arena *a, const char *text);
