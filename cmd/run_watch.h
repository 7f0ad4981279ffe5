/* Follows the job of `cebatch run`: shows what its ranks write, and cancels it on Ctrl-C. */
#pragma once

#include "cmd/command.h"
#include "store/record.h"

/* `directory` has RANK.out, RANK.err and RANK.exit. Interrupts must be deferred. */
enum outcome run_watch(
    const struct invocation *call, struct record *record, const char *directory, int64_t ranks);
