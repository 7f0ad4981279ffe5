/* The values of a parametric job. */
#pragma once

#include "translators/read/attributes.h"

void parameters_read(const struct attribute_reader *r, struct parameters *parameters);

/* The local inputs that differ between the tasks of arrays. */
struct task_inputs {
	int64_t files;
	int64_t path_bytes;
};

/* Adds the job's to the total. False once that is past the limits. */
bool parameters_count_inputs(const struct job *job, struct task_inputs *total);
/* Refuses an array with too many local inputs, and warns if its tasks overwrite each other. */
void parameters_check_inputs(const struct attribute_reader *r, const struct job *job);
