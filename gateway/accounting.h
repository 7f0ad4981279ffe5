/*
 * BLAH's accounting log, from which APEL learns whose job a batch record is. Only the daemon's
 * account can write it, so whoever submits the job hands back a receipt.
 */
#pragma once

#include "gateway/request.h"
#include "store/record.h"

/* Follows a request to ask for a receipt, and starts the line that gives one. */
#define RECEIPT_LINE "ACCOUNTING_RECEIPT"

/* A line for the first caller with this job, and "" for all later ones. */
const char *accounting_receipt(struct arena *a, const struct record *record);

/* Logs the job if the ad or its proxy says whose it is. A failure is only a warning. */
void accounting_add(const struct attribute_reader *r, const char *receipt, bool is_sudo_mode);

/* The job's id in the scheduler's own logs: for PBS, with its server. */
const char *accounting_batch_id(struct arena *a, const struct record *record);

/* The FQANs in a request's x509UserProxyFQAN. `subject` may be NULL. */
struct strings accounting_split_fqans(struct arena *a, const char *text, const char *subject);
