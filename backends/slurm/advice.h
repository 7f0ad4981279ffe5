/* The [slurm] section against the cluster: what is wrong with one, and a draft of one. No I/O. */
#pragma once

#include "backends/backend.h"

void slurm_audit(const struct audit *audit);
void slurm_draft(struct text *out, const struct site *site, const struct snapshot *snapshot);
