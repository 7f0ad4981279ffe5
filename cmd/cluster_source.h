/* Where a command gets its snapshot: a file, saved PBS output, or the live scheduler. */
#pragma once

#include "cmd/command.h"
#include "cmd/pbs/saved_output.h"
#include "translators/cluster/snapshot.h"

/* clang-format off */
#define OPTION_CLUSTER \
	{ "cluster", "FILE", "Use this snapshot from cebatch probe, not the live cluster.", 0 }
/* clang-format on */

bool cluster_is_saved(const struct invocation *call);

/* What the options name, or else the live cluster of `backend`. */
enum outcome cluster_load(
    const struct invocation *call, const char *backend, const struct snapshot **snapshot);

/*
 * The site to translate jobs with for this cluster. Where no site file chooses a back end, it is
 * the snapshot's. Its cluster_file is unset, so that translating refuses nothing by it.
 */
struct site *cluster_site(const struct invocation *call, const struct snapshot *snapshot);

/* One note for each thing that the probe could not see. */
void cluster_tell_unseen(const struct invocation *call, const struct snapshot *snapshot);
