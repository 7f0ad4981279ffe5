/* Keeps BLAH's updater and notifier running. They outlive blahpd, and all blahpds share them. */
#pragma once

#include "site/site.h"

struct companion {
	const char *program; /* NULL if the site has none */
	const char *pid_file;
	int pid; /* of our child, while it runs */
	int64_t next_check_ms;
};

void companion_check(struct companion *companion, const struct site *site);
