/* The limits of maui.cfg, and Maui's reservations. No I/O. */
#pragma once

#include "backends/pbs/needs.h"

#define MAUI_TRUE "TRUE ON YES 1"

/* From maui.cfg, in capitals. NULL if that was not read, and "" if it does not set the parameter.
 */
const char *maui_parameter(const struct snapshot *snapshot, const char *name);
/* The longest wall time that a config of snapshot->limits allows; 0 for any, or if it is NULL. */
int64_t maui_most_wall_s(const struct config *config);
/* The fit must have its nodes and its pieces, which have `cores` together. */
void maui_check_policies(const struct pbs_job *job, struct queue_fit *fit, int64_t cores);
