/* The BLAHP conversation on standard input and output. */
#pragma once

#include "site/site.h"

/* True after QUIT, false if the gateway went away. For `worker_command` see answers_give_as. */
bool daemon_serve(const struct site *site, const struct strings *worker_command);
