/* A snapshot from scontrol show. */
#pragma once

#include "backends/backend.h"

/* A node's generic resources are capacities such as "gres/gpu" and "gres/gpu:a100". */
#define SLURM_GRES "gres/"
/* A capacity of a node that is down only while a reservation for maintenance lasts. */
#define SLURM_IN_MAINTENANCE "in_maintenance"
/* A capacity: the id of the user whose job has the node with --exclusive=user. */
#define SLURM_KEPT_FOR "kept_for_user_id"

enum outcome slurm_probe(
    struct arena *a, const struct site *site, struct snapshot *snapshot, struct diags *d);
/* `id` may be NULL. */
struct child_result slurm_show(
    struct arena *a, const struct site *site, const char *what, const char *id);
/* The "Key=value" words of one line of scontrol. */
struct config slurm_parse_line(struct arena *a, const char *line);
/* 0 for UNLIMITED, and for a key that is missing. */
int64_t slurm_number(const struct config *config, const char *key);
/* Whether the partition counts nodes that the snapshot lacks. */
bool slurm_hides_nodes(const struct snapshot *snapshot, const struct config *partition);
/* "gpu:a100:2(S:0)" as the name "gres/gpu:a100" and 2. */
const char *slurm_parse_gres(struct arena *a, const char *text, int64_t *count);
