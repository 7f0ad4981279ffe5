/*
 * A cluster at one moment. Nodes look the same on every scheduler; queues and settings keep the
 * scheduler's own names and values, so that a message can cite what the admin would type.
 */
#pragma once

#include "base/diag.h"
#include "base/text.h"

/* Capacities that every scheduler has. The others, GPUs too, keep the scheduler's name. */
#define NODE_CORES "cores"
#define NODE_RAM "mem"   /* bytes */
#define NODE_VMEM "vmem" /* bytes */

/* A capacity that exists but whose size cannot be known. JSON readers keep it exact. */
#define CAPACITY_UNBOUNDED (INT64_C(1) << 53)

/* A Grid Engine queue whose settings differ between hosts is stored as all.q, all.q:2, ... */
#define QUEUE_VARIANT_MARK ':'

enum node_state { NODE_STATE_IDLE, NODE_STATE_BUSY, NODE_STATE_DOWN, NODE_STATE_COUNT };

struct capacity {
	const char *name;
	int64_t total;
	int64_t free;
	int64_t offline; /* the part of the total that is switched off; only while judging */
};

/* One node or, in a stored snapshot, `count` that are alike. */
struct node {
	const char *hosts; /* a name, or a compressed host list */
	int64_t count;
	bool is_down;             /* or drained: it takes no new jobs */
	int64_t group_used_cores; /* of a group, whose `free` is the most that any member has */
	struct {
		VECTOR_OF(struct capacity);
	} capacities;
	struct strings properties;    /* "GPU" or "arch=linux"; a true boolean is its bare name */
	struct strings queues;        /* those that it is tied to */
	struct strings closed_queues; /* those of them that are disabled on it */
};

struct nodes {
	VECTOR_OF(struct node);
};

struct config_entry {
	const char *name;
	const char *value;
};

/* A queue, a parallel environment, a resource's definition or the server. */
struct config {
	const char *name;
	VECTOR_OF(struct config_entry);
};

struct configs {
	VECTOR_OF(struct config);
};

struct snapshot {
	const char *backend;
	const char *dialect; /* of PBS; otherwise NULL */
	int64_t taken_epoch_s;
	struct config settings;
	struct configs queues;
	struct configs environments;
	struct configs resources;
	struct configs access_lists;
	struct configs limits;       /* quotas on users, groups and accounts, with what is in use */
	struct configs reservations; /* see reservations.h */
	struct nodes nodes;
	struct strings unseen;   /* sentences on what the probe could not see */
	struct strings unjudged; /* those of them that could stop any job */
	const char *rewriter; /* a plug-in that may change any job, so that no verdict is certain */
};

/* NULL if the node has none. */
struct capacity *node_capacity(const struct node *node, const char *name);
/* 0 if the node has none. */
int64_t node_total(const struct node *node, const char *name);
int64_t node_free(const struct node *node, const char *name);
/* Replaces one of the same name. Both figures are kept between 0 and CAPACITY_UNBOUNDED. */
void node_set_capacity(
    struct arena *a, struct node *node, const char *name, int64_t total, int64_t free);
/* "host=NAME" is a property of the node with that name. */
bool node_has_property(const struct node *node, const char *property);
bool node_includes_host(const struct node *node, const char *host);
/* Whether no job has any of its cores. */
bool node_is_idle(const struct node *node);
enum node_state node_state(const struct node *node);
const char *node_state_name(enum node_state state);
/* Of all `count` nodes together. */
int64_t node_used_cores(const struct node *node);
const char *node_first_host(struct arena *a, const struct node *node);
/* A copy whose capacities and properties may be changed. */
struct node node_copy(struct arena *a, const struct node *node);

/* What nodes report of their memory differs by a few KiB, which would keep them from grouping. */
int64_t bytes_rounded_up_to_mib(int64_t size_bytes);

/* NULL if the config, which may be NULL, has no such entry. */
const char *config_value(const struct config *config, const char *name);
/* The same, but "" for none. */
const char *config_text(const struct config *config, const char *name);
void config_set(struct arena *a, struct config *config, const char *name, const char *value);
struct config *configs_find(const struct configs *configs, const char *name);
/* Finds or adds. Adding may move the others. */
struct config *configs_obtain(struct arena *a, struct configs *configs, const char *name);
/* Adds one that the caller knows to be new. */
struct config *configs_add(struct arena *a, struct configs *configs, const char *name);
/* `fallback` unless the entry is a whole number. Kept between 0 and CAPACITY_UNBOUNDED. */
int64_t config_number(const struct config *config, const char *name, int64_t fallback);
void config_add_number(struct arena *a, struct config *config, const char *name, int64_t more);

/* The probe failed to read something that could stop any job. */
void snapshot_add_unjudged(struct arena *a, struct snapshot *snapshot, const char *sentence);
