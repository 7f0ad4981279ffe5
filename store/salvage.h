/*
 * Outputs that the wrapper could not put in place: it was killed, or could not reach the output
 * directory. The names follow the same rule as in wrapper/outputs.sh.
 */
#pragma once

#include "store/record.h"

/* In a task's directory: the names of its outputs, and those of them that are still there. */
#define SALVAGE_REGISTER "kept"
#define SALVAGE_UNDELIVERED "undelivered"

/* `root`, or for an array the task's folder in it. */
const char *task_output_dir(
    struct arena *a, const struct record *record, const char *root, int64_t task);

/*
 * Moves what an ended task has left in the spool to its output directory; what cannot go there
 * stays in SALVAGE_UNDELIVERED. False, with errno, if a file is still in the working directory.
 * With a `preview` it changes nothing, and adds the names that the files would get.
 */
bool salvage_task(
    struct arena *a, const struct record *record, int64_t task, struct strings *preview);
