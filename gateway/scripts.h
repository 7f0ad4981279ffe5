/* BLAH's scripts, with their output and exit contracts. */
#pragma once

#include "site/site.h"

/* Such as sge_submit.sh. */
bool is_script_name(struct arena *a, const char *name);
/* `argv` starts with such a name. False is the script's failure. */
bool script_run(
    struct arena *a, const struct site *site, const struct strings *argv, struct diags *d);
