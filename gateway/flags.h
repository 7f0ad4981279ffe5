/* The command line of BLAH's submit scripts. */
#pragma once

#include "gateway/request.h"

/* `argv` starts with the script's name. False means that d says why. */
bool flags_read(
    struct arena *a, const struct strings *argv, struct request *request, struct diags *d);
