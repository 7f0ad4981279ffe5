/* The jobs that qstat lists. */
#pragma once

#include "backends/common/listing.h"

/* Only LIST_TAGS and LIST_DETAILS show a tag, a reason, and when a running job was submitted. */
job_lister sge_list_jobs;
