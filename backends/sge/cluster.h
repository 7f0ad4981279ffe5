/*
 * Grid Engine's part in probe, check and init. The contracts are in backend.h.
 *
 * A node's capacities are its host's complex values and load values. For each queue on it there is
 * also "slots@QUEUE", and "NAME@QUEUE" for what the queue's own complex_values count.
 */
#pragma once

#include "backends/sge/sge.h"
#include "translators/cluster/request.h"

enum outcome sge_probe(
    struct arena *a, const struct site *site, struct snapshot *snapshot, struct diags *d);
enum outcome sge_read_job(
    struct arena *a, const char *native_id, struct batch_request *request, struct diags *d);
void sge_assess(struct assessment *s);
void sge_audit(const struct audit *audit);
void sge_draft(struct text *out, const struct site *site, const struct snapshot *snapshot);

/* In complexes.c. A complex is a config of snapshot->resources: a line of qconf -sc. */

/* A consumable has this entry if a host reports it as load, but lacks it in complex_values. */
#define SGE_ONLY_MEASURED "only_measured_on"

/* By name or shortcut; NULL if there is none. */
const struct config *sge_complex(const struct snapshot *snapshot, const char *name);
/* Whether a request for it is a number that the host must reach. */
bool sge_complex_is_amount(const struct config *complex);
bool sge_complex_is_consumable(const struct config *complex);
/* YES for each slot, JOB or NO. What some host only measures is taken to be booked on none. */
const char *sge_complex_counting(const struct config *complex);
/* Whether queues have it among their limits, as they have h_rt. */
bool sge_complex_is_limit(const struct config *complex);
enum unit sge_complex_unit(const struct config *complex);
/* A count, seconds or bytes; negative if it is none. */
double sge_parse_value(const char *text);
/* "a=1,b=2" or "NONE". */
struct config sge_parse_values(struct arena *a, const char *text);
/* Whether "a b", "a,b" or "NONE" has the word. */
bool sge_list_has(struct arena *a, const char *list, const char *word);
/* "slots@all.q" */
const char *sge_in_queue(struct arena *a, const char *name, const struct config *queue);
