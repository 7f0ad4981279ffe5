/* Which nodes Maui lets a queue use. Maui's word for a queue is class. No I/O. */
#pragma once

#include "backends/pbs/needs.h"

/* An option of a queued job: the node properties that checkjob says it needs, as in "[a][b]". */
#define MAUI_FEATURES "-Features"

/* Drops the fit's nodes that the queue may not use, and adds the properties that Maui adds. */
void maui_class_confine(const struct pbs_job *job, struct queue_fit *fit);
/* A doubt, if a neednodes that the probe was not shown could change the finished fit's verdict. */
void maui_class_doubt_hidden(const struct pbs_job *job, struct queue_fit *fit);
