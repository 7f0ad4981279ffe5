/* The jobs that squeue and sacct list. */
#pragma once

#include "backends/common/listing.h"

job_lister slurm_list_jobs;
