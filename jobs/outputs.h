/* Brings a job's files to its owner. */
#pragma once

#include "jobs/observe.h"

/* Moves what an ended task has left in the spool to the job's output directory. */
void outputs_salvage(struct arena *a, const struct record *record, int64_t task);

/* Downloads the task's result from the site's output_uri. Returns NULL, or why it cannot be asked.
 */
const char *outputs_fetch_result(
    struct arena *a, const struct site *site, const struct record *record, int64_t task);

/* Puts the files of the tasks that have ended in `directory`, and adds their paths to `fetched`. */
enum outcome outputs_fetch(struct arena *a, const struct site *site, const struct job_status *job,
    const char *directory, bool is_dry_run, struct strings *fetched, struct diags *d);
