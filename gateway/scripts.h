/* BLAH's scripts, with their output and exit contracts. */
#pragma once

#include "site/site.h"

enum script_end { SCRIPT_SUCCEEDED, SCRIPT_FAILED, SCRIPT_NEEDS_FULL_PROGRAM };

/* Such as sge_submit.sh. */
bool is_script_name(struct arena *a, const char *name);
/* `argv` starts with such a name. Nothing has been done if it needs the full program. */
enum script_end script_run(
    struct arena *a, const struct site *site, const struct strings *argv, struct diags *d);
