/* Where CREAM listens for changes of state: BLAH's BNotifier, or the older BLParser. */
#pragma once

#include "site/site.h"

/* "host:port". NULL means that d says why. */
const char *notifier_address(
    struct arena *a, const struct site *site, const char *batch_system, struct diags *d);
