/* A site file against a cluster: what is wrong with one, and a draft of one. No I/O. */
#pragma once

#include "site/site.h"
#include "translators/cluster/snapshot.h"

struct audit {
	struct arena *arena;
	const struct site *site;
	const struct snapshot *snapshot;
	struct diags *diags;
	bool has_queue_properties;     /* then it is enough that a property exists as a resource */
	struct strings *limited_users; /* a back end adds one for each limit that only some have */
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
/* For a scheduler that, as `cause` says, plans with jobs that never end. */
void audit_default_wall(const struct audit *audit, const char *cause);
/* Without a value, the key stands as a comment. */
void draft_key(struct text *out, const char *key, const char *value, const char *comment);
/* Carries over how the scheduler was reached, if that was given. */
void draft_given(struct text *out, const char *key, const char *value);
/* The wall time that a queue gives to a job without one, else its limit; 0 for neither. */
typedef int64_t queue_wall_reader(
    struct arena *a, const struct snapshot *snapshot, const struct config *queue);
/* Those who may not ask for a longer wall time, whatever the queue allows. */
struct user_wall {
	int64_t most_s;
	struct strings users;
};

struct user_walls {
	VECTOR_OF(struct user_wall);
};

/* 0 is no limit. */
void user_walls_add(struct arena *a, struct user_walls *walls, const char *user, int64_t most_s);
void audit_user_walls(const struct audit *audit, struct user_walls walls);
/* Rules for default wall times. `usual` is the queue of jobs that name none; NULL if any is. */
void draft_wall_times(struct text *out, const struct snapshot *snapshot,
    queue_wall_reader *wall_s_of, const struct config *usual, struct user_walls user_walls);
/* The shortest capacity of any node that has "gpu" in its name; or NULL. */
const char *snapshot_gpu_capacity(const struct snapshot *snapshot);
