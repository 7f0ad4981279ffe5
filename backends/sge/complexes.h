/* Grid Engine's resources and their values, as complex(5) defines them. */
#pragma once

#include "backends/backend.h"

/* A complex is a config of snapshot->resources: a line of qconf -sc. */

/* A consumable has this entry if a host reports it as load, but lacks it in complex_values. */
#define SGE_ONLY_MEASURED "only_measured_on"
/* What is left of a consumable that only the cluster as a whole counts. */
#define SGE_LEFT_IN_CLUSTER "left_in_cluster"

/* By name or shortcut; NULL if there is none. */
const struct config *sge_complex(const struct snapshot *snapshot, const char *name);
/* Whether a request for it is a number that the host must reach. */
bool sge_complex_is_amount(const struct config *complex);
bool sge_complex_is_consumable(const struct config *complex);
/* YES (each slot), JOB, HOST or NO. What some host only measures is taken to be booked on none. */
const char *sge_complex_counting(const struct config *complex);
/* How a consumable is counted, in the words of sge.gpu_per. */
const char *sge_complex_per(const struct config *complex);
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
