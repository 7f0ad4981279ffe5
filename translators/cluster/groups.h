/* Nodes that are alike become one entry, so that a large cluster has a small snapshot. */
#pragma once

#include "translators/cluster/snapshot.h"

/* Nodes are alike if they differ only in name and, when partly used, in load. */
struct nodes nodes_grouped(struct arena *a, const struct nodes *nodes);
