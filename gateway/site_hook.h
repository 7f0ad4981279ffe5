/* The site's own BLAH hook, LRMS_local_submit_attributes.sh: finding it and running it. */
#pragma once

#include "gateway/request.h"

struct site_hook {
	const char *path; /* NULL if there is none to run */
	bool is_named;    /* by gateway.site_hook, rather than found where BLAH seeks it */
};

/* A hook that is there but must not be run gets a warning; a named one that is missing, an error.
 */
struct site_hook site_hook_find(
    struct arena *a, const struct site *site, const char *batch_system, struct diags *d);

/* What it prints. If it refuses the job, r->diags says so. */
const char *site_hook_run(const struct attribute_reader *r, const struct request *request,
    const struct job *job, const char *path);
