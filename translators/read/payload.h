/* Reads what a job runs: programs, environment, streams, sandboxes and an array's values. */
#pragma once

#include "translators/read/attributes.h"

void payload_read(const struct attribute_reader *r, struct payload *payload);
/* In sandbox.c. */
void sandbox_read(const struct attribute_reader *r, struct payload *payload);
/* In the working directory; of a pattern, the pattern for the names. */
const char *sandbox_input_name(struct arena *a, const struct input *input);
/* Where the output is sent, if that is known by name and the same for every task; else NULL. */
const char *sandbox_fixed_target(struct arena *a, const struct output *output);
/* Reports a path that would leave the working directory. */
bool sandbox_check_relative(const struct attribute_reader *r, struct label path);
/* In parameters.c. */
void parameters_read(const struct attribute_reader *r, struct parameters *parameters);

/* Adds a variable, unless its name is one that a shell cannot export. */
bool payload_add_variable(struct arena *a, struct payload *payload, const char *name,
    struct word value, struct span at, struct diags *d);

/* The local inputs that differ between the tasks of arrays. */
struct task_inputs {
	int64_t files;
	int64_t path_bytes;
};

/* Adds the job's to the total. False once that is past the limits. */
bool parameters_count_inputs(const struct job *job, struct task_inputs *total);
/* Refuses an array with too many local inputs, and warns if its tasks overwrite each other. */
void parameters_check_inputs(const struct attribute_reader *r, const struct job *job);
