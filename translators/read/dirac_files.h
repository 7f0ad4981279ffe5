/* A DIRAC job's sandboxes and data, whose logical names lie under dirac.storage_uri. */
#pragma once

#include "translators/read/dirac_values.h"

/* How many of the job's inputs and outputs are its sandboxes. Its data follow them. */
struct dirac_files {
	size_t sandbox_inputs;
	size_t sandbox_outputs;
};

struct dirac_files dirac_files_translate(const struct dirac_pass *p);
/* Adds what gLite has no words for. */
void dirac_files_complete(struct dirac_files files, struct payload *payload);
