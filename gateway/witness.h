/*
 * Writes a worker's log lines as the daemon's own account. In sudo mode the worker belongs to the
 * job's account, so the daemon names that account itself, and reads the request for itself.
 */
#pragma once

#include "site/site.h"

/* Starts each line that a sudo worker prints for the log, before its results. */
#define EVENT_LINE "LOG_EVENT "

struct witness {
	struct arena *arena;
	const struct site *site;
	const char *account;      /* "" for the daemon's own */
	const char *submitted_ad; /* NULL unless the request is a submission */
	bool has_verdict;         /* on that submission */
};

/* For struct log_relay. */
void witness_log(void *witness, const char *line);
/* Logs the event lines at the start of a sudo worker's output, and returns the rest. */
const char *witness_take_events(struct witness *witness, const char *output);
/* Logs a submission that failed before any worker could say so. */
void witness_finish(struct witness *witness, const char *results);
