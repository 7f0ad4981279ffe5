/* A snapshot from qmgr and pbsnodes, live or saved. Needs libxml2. */
#pragma once

#include "backends/backend.h"

/* The setting that holds the `resources:` line of OpenPBS's sched_config, if it was seen. */
#define OPENPBS_SCHEDULED "sched_config.resources"

/* Likewise, the resources of which a node that sets no amount has any. */
#define OPENPBS_INFINITE "sched_config.resource_unset_infinite"

enum outcome pbs_probe(
    struct arena *a, const struct site *site, struct snapshot *snapshot, struct diags *d);

/* Saved output, also as a mail quotes it. */
struct pbs_dump {
	const struct source *qmgr;         /* of qmgr -c 'print server' */
	const struct source *pbsnodes;     /* of pbsnodes -a, -x or -F json */
	const struct source *sched_config; /* may be NULL */
};

/* Needs libxml2. False means that d says which file is not what it should be. */
bool pbs_read_dump(
    struct arena *a, const struct pbs_dump *dump, struct snapshot *snapshot, struct diags *d);
