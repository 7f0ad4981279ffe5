/* Searches the history and the live records as one. */
#pragma once

#include "cmd/command.h"
#include "jobs/history.h"

/* The history first, and each job once. For root, of all accounts; no other can read the history.
 */
enum outcome job_search(const struct invocation *call, const struct selector *selector,
    entry_taker *take, void *context);
