/* A job submission verifier. It only ever adds -R y, and never rejects a job. */
#pragma once

#include "cron/run.h"

/* Speaks the protocol of jsv(1) until QUIT or the end of input. */
void jsv_serve(const struct site *site, bool is_dry_run, FILE *in, FILE *out);
