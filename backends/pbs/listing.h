/* The jobs that qstat lists: as text, or for the states of Torque's jobs as XML. */
#pragma once

#include "backends/common/listing.h"

job_lister pbs_list_jobs;
/* Takes the jobs from the text of qstat -f. False if it is not blank, and yet has none. */
bool pbs_list_text(struct arena *a, const struct listing *listing, const char *text);
/* The paragraphs of qstat -f or -Qf, each of which starts with `heading` and its name. */
struct configs pbs_parse_paragraphs(struct arena *a, const char *text, const char *heading);
