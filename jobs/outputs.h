/* Brings a job's files to its owner. */
#pragma once

#include "jobs/observe.h"

/* Reads the task's result at the site's output_uri into the record. Returns NULL, or why it cannot.
 */
const char *outputs_fetch_result(
    struct arena *a, const struct site *site, const struct record *record, int64_t task);

/* Puts the files of the tasks that have ended in `directory`, and adds their paths to `fetched`. */
enum outcome outputs_fetch(struct arena *a, const struct site *site, const struct job_status *job,
    const char *directory, bool is_dry_run, struct strings *fetched, struct diags *d);
