/* Sudo mode: the daemon has each request answered by the pool account that it is for. */
#pragma once

#include "site/site.h"

/* Runs `worker`, a command that ends in answers_give, as that account. */
const char *sudo_give_answers(struct arena *a, const struct site *site, const char *requests,
    const char *account, const struct strings *worker);
