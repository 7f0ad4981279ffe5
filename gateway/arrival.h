/* What a request says of the gateway that sent it. */
#pragma once

#include "gateway/request.h"
#include "jobs/submit.h"

/* It reports nothing: a request need not have any of this. */
struct arrival arrival_of_ad(struct arena *a, const struct site *site, const struct jdl_ad *ad);
