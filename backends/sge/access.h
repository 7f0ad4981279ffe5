/* Who may use a queue, a host, a parallel environment or a project: access_list(5). No I/O. */
#pragma once

#include "backends/sge/job_request.h"

/* A setting, or a node's property: the lists of the global host, or of that host. */
#define SGE_ACCESS "host_access"

/* An object's user_lists and xuser_lists as one word: "atlas,cms,!banned". "" if it has none. */
const char *sge_access_of(struct arena *a, const struct config *object);
bool sge_access_list_has(
    struct arena *a, const struct snapshot *snapshot, const char *list, const struct owner *owner);

/* NULL if that variant of a queue admits the job's owner on that node; else the lists that do not.
 */
const char *sge_access_denial(
    const struct sge_job *job, const struct node *node, const struct config *queue);
/* Adds a cause if the cluster, the job's parallel environment or its project keeps the owner out.
 */
void sge_check_access(const struct sge_job *job, struct queue_fit *fit);
/* `denial` is from sge_access_denial. */
void sge_deny_access(
    const struct sge_job *job, struct queue_fit *fit, const char *place, const char *denial);
