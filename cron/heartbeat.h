/* When each periodic command last ran under this account, so that `health` can miss one. */
#pragma once

#include "base/outcome.h"
#include "site/site.h"

struct heartbeat {
	const char *path;
	int64_t run_epoch_s;
	int64_t success_epoch_s; /* or the first run, if none has succeeded */
	int64_t interval_s;      /* between the last two runs; 0 after the first */
	int64_t outcome;
};

/* A failure is not reported: it shows as a missing run. */
void heartbeat_note(
    struct arena *a, const struct site *site, const char *command, enum outcome outcome);
/* False if the command has never run. */
bool heartbeat_read(
    struct arena *a, const struct site *site, const char *command, struct heartbeat *beat);
