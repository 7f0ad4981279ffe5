/* A site file against a cluster: what is wrong with one, and a draft of one. No I/O. */
#pragma once

#include "site/site.h"
#include "translators/cluster/snapshot.h"

struct audit {
	struct arena *arena;
	const struct site *site;
	const struct snapshot *snapshot;
	struct diags *diags;
	bool has_queue_properties; /* then it is enough that a property exists as a resource */
};

/* Writes a scheduler's own section of the site file. */
typedef void section_drafter(
    struct text *out, const struct site *site, const struct snapshot *snapshot);

/* What is true of every scheduler. */
void audit_site(const struct audit *audit);
/* `draft_section` may be NULL. */
const char *draft_site(struct arena *a, const struct site *site, const struct snapshot *snapshot,
    section_drafter *draft_section);

/* For the back ends' parts. */

/* The config that the setting names; else NULL, and an error says so. */
const struct config *audit_name(const struct audit *audit, const char *kind,
    const struct setting *setting, const struct configs *known);
/* Without a value, the key stands as a comment. */
void draft_key(struct text *out, const char *key, const char *value, const char *comment);
/* Carries over how the scheduler was reached, if that was given. */
void draft_given(struct text *out, const char *key, const char *value);
/* The shortest capacity of any node that has "gpu" in its name; or NULL. */
const char *snapshot_gpu_capacity(const struct snapshot *snapshot);
