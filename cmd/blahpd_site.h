/* Keeps a running blahpd on the newest site file that is right. */
#pragma once

#include "cmd/command.h"
#include "gateway/daemon.h"

struct kept_site {
	struct daemon_setup setup; /* first, so that it leads back here */
	const struct invocation *call;
	struct arena *arena; /* of a site that was loaded later; the first is in the call's */
	uint64_t signature;
};

/* Loads the first site, and makes SIGHUP load it again. */
enum outcome kept_site_open(const struct invocation *call, struct kept_site *kept);
void kept_site_close(struct kept_site *kept);
