/* Directives from outside the site file: a site's old hook, and a job's BatchExtraSubmitArgs. */
#pragma once

#include "gateway/request.h"

/* The site, with a last rule that adds them. NULL means that r->diags says why. */
const struct site *extras_apply(
    const struct attribute_reader *r, const struct request *request, const struct job *job);
