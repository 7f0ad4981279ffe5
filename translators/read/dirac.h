/* DIRAC's dialect: each of its records becomes a gLite record, and that a job. */
#pragma once

#include "translators/read/job_reader.h"

/* Adds the record's job, or one job for each of its parameters. The record is dirac_parse's. */
void dirac_read(const struct job_reading *reading, const struct jdl_ad *record, struct jobs *jobs);
