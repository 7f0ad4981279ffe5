/* A snapshot as a file. docs/formats.md has the format. */
#pragma once

#include "translators/cluster/snapshot.h"

enum { SNAPSHOT_FORMAT = 1 };

/* With the nodes grouped, and a newline at the end. */
const char *snapshot_to_text(struct arena *a, const struct snapshot *snapshot);
/* `path` may be - for standard input. NULL means that d says why. */
struct snapshot *snapshot_read(struct arena *a, const char *path, struct diags *d);
