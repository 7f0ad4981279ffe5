/* What the parts of Grid Engine's probe share. */
#pragma once

#include "backends/backend.h"
#include "base/name_set.h"

struct prober {
	struct arena *arena;
	const struct site *site;
	struct snapshot *snapshot;
	const char *failure; /* once it is set, nothing more is asked */
	struct name_set nodes_by_host;
	struct name_set queues_by_instance; /* "all.q@wn01" to the name of its variant */
	struct config global_load;
};

/* What qconf prints, with continued lines joined. `operand` may be NULL. */
const char *qconf(struct prober *p, const char *option, const char *operand);
struct strings qconf_names(struct prober *p, const char *option, const char *operand);
/* Lines of "key value", of which the `wanted` are kept. An object starts at each `first_key`. */
struct configs qconf_parse(
    struct arena *a, const char *text, const char *first_key, const char *wanted);
struct config qconf_object(
    struct prober *p, const char *option, const char *operand, const char *wanted);
/* Fills in the snapshot's resources. */
void qconf_complexes(struct prober *p);
