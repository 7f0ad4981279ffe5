/* DIRAC's parametric jobs: one record for each value, with %s, %n and %(name)s filled in. */
#pragma once

#include "translators/read/dirac_values.h"

enum { DIRAC_MAX_SEQUENCES = 100, DIRAC_MAX_EXPANDED_BYTES = 64 << 20 };

struct dirac_sequence {
	const char *placeholder;
	struct strings values;
};

struct dirac_parameters {
	int64_t job_count; /* 0 for a job that is not parametric */
	struct span from;
	VECTOR_OF(struct dirac_sequence);
	size_t expanded_bytes; /* of all the records so far */
};

/* False means that the diagnostics say why. */
bool dirac_parameters_read(const struct dirac_pass *p, struct dirac_parameters *parameters);
/* The record of one job; NULL once the jobs are too large in all. */
const struct jdl_ad *dirac_parameters_apply(
    const struct dirac_pass *p, struct dirac_parameters *parameters, int64_t position);
