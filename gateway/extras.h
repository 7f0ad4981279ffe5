/* What comes from outside the site file: the site's own hook, and a job's BatchExtraSubmitArgs. */
#pragma once

#include "gateway/request.h"
#include "jobs/submit.h"

/*
 * Gives `submit` a site with a last rule that adds their directives. Returns the hook's other
 * lines, which are shell text for the job, or NULL. Failure is an error in r->diags.
 */
const char *extras_apply(
    const struct attribute_reader *r, const struct request *request, struct submit_request *submit);
