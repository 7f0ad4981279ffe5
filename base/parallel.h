/* Many independent items, worked on by a process for each core, and printed in their order. */
#pragma once

#include "base/arena.h"
#include "base/outcome.h"

struct item_result {
	enum outcome outcome;
	const char *output;   /* for standard output */
	const char *messages; /* for standard error */
};

/* It may run in another process, so it must print nothing and change nothing. */
typedef struct item_result item_work(struct arena *a, const void *context, size_t index);

/* Returns the outcome of the first item that failed. */
enum outcome parallel_print(size_t item_count, item_work *work, const void *context);
