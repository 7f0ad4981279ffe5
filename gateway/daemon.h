/* The BLAHP conversation on standard input and output. */
#pragma once

#include "site/site.h"

struct daemon_setup {
	const struct site *site;
	struct strings worker_command;
	/* Called before requests are started. It may replace the two above, and free the old ones.
	 */
	void (*refresh)(struct daemon_setup *setup);
};

/* True after QUIT, false if the gateway went away. For `worker_command` see answers_give_as. */
bool daemon_serve(struct daemon_setup *setup);
