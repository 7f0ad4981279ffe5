/* Where a snapshot meets the back ends: whose it is, and what it says of a rendered job. */
#pragma once

#include "backends/common/submission.h"
#include "translators/cluster/request.h"

/* snapshot_read, which also makes sure that the snapshot's back end exists. */
struct snapshot *cluster_file_read(struct arena *a, const char *path, struct diags *d);
/* Whether that back end's jobs run on the snapshot's nodes. */
bool snapshot_serves(const struct snapshot *snapshot, const char *backend);
struct batch_request request_from_submission(
    struct arena *a, const struct plan *plan, const struct submission *submission);

/*
 * What submit does with site.cluster_file: refuses a job that can never start, and only warns if
 * the snapshot is stale, missing or not to be trusted. It reads that file and nothing else.
 */
void check_against_cluster_file(
    const struct plan *plan, const struct submission *submission, struct diags *d);
