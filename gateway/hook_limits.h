/* BLAH's stock hooks get limits wrong, so one that was only found may not replace cebatch's. */
#pragma once

#include "backends/backend.h"

/* The directive without the options that compete with those in `own`; perhaps "". */
const char *hook_limits_remove(struct arena *a, const struct backend *backend,
    const char *directive, const struct scheduler_options *own, struct diags *d);
/* Up to the next option, so that a directive can be cut without losing its quotes. */
size_t hook_option_length(const char *text);
