/* The part of check --config that judges made-up jobs under the site's rules and the queues'
 * defaults. */
#pragma once

#include "backends/backend.h"
#include "translators/cluster/advice.h"
#include "translators/cluster/judgement.h"

/* A job from JDL text, for `queue`, which may be NULL. NULL if the text is refused. */
struct job *trial_job(
    struct arena *a, const struct site *site, const char *jdl, const char *queue, struct diags *d);

/* What would become of it. `best` is NULL if the site's rules refuse it. */
struct judgement trial_judgement(struct arena *a, const struct site *site,
    const struct snapshot *snapshot, const struct job *job, struct owner owner);

/* The site with that account as its caller, for rules that read user, group or an account's VO. */
struct site *site_as_seen_by(struct arena *a, const struct site *site, const struct owner *owner);

void check_trials(const struct audit *audit);
