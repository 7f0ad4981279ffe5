/* What nodes= needs of the nodes, as pbs_sched, Maui and Moab read it. No I/O. */
#pragma once

#include "backends/backend.h"
#include "backends/pbs/needs.h"

void torque_add_needs(const struct pbs_job *job, struct queue_fit *fit);
