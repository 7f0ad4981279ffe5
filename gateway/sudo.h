/* Sudo mode: another account's requests are answered by a worker that sudo starts. */
#pragma once

#include "gateway/witness.h"

/* `worker` is the command that reads the requests and prints the results. */
const char *sudo_give_answers(
    struct witness *witness, const char *requests, const struct strings *worker);

/* What the daemon tells the worker first. A daemon of an earlier release tells nothing. */
struct briefing {
	const char *daemon_account;
	struct site_files files;
};

/* Returns the requests, which follow it in the worker's input. */
const char *sudo_take_briefing(struct arena *a, const char *input, struct briefing *briefing);
