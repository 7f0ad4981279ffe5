/* blahpd's warnings, which the protocol has no room for. */
#pragma once

#include "site/site.h"

#define RELOAD_OCCASION "reload"

/* One line for each diagnostic, in gateway.log_file or else in syslog. */
void gateway_log(const struct site *site, const char *occasion, const struct diags *d);
