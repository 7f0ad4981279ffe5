/* Tells a repeated submission from a different job. Stored records hold these: they never change.
 */
#pragma once

#include "jdl/tree.h"
#include "site/site.h"
#include "translators/job.h"

/* Of the job as this site reads it, wherever its files are and whichever proxy it brings. */
const char *job_fingerprint(struct arena *a, const struct site *site, const struct job *job);

/*
 * Of the attributes as they are written, so no site file changes it. Their order, the case of
 * names, comments and spacing do not count, nor do those whose names start with `ignored`, if that
 * is given.
 */
uint64_t attributes_digest(struct arena *a, const struct jdl_ad *ad, const char *ignored);
