/* What resource quotas leave to one job in one fit. No I/O. */
#pragma once

#include "backends/sge/job_request.h"

struct sge_quotas;

struct sge_quotas *sge_quotas_new(const struct sge_job *job);
/*
 * Notes that the job may have slots of that queue on that node: `slots` says how many, for each
 * verdict from LATER on. The queues of one node must follow each other.
 */
void sge_quotas_offer(struct sge_quotas *quotas, const struct node *node, const char *queue_name,
    const int64_t slots[VERDICT_NEVER + 1]);
/* Adds causes, or bounds the slots that the fit's nodes give to its pieces. */
void sge_quotas_apply(const struct sge_quotas *quotas, struct queue_fit *fit);
