/* The job as `describe` prints it, which is also what site rules test. */
#pragma once

#include "jdl/tree.h"
#include "translators/plan.h"

/* A plan that grants the job just what it asked for. */
struct plan plan_as_asked(const struct site *site, const struct job *job);

/* The fields as a record of literals, in the order in which they are printed. */
struct jdl_ad *fields_of(struct arena *a, const struct plan *plan);
/* With `user` and `group` only if a rule may read them, since they may come from LDAP. */
struct jdl_ad *fields_for_rules(struct arena *a, const struct plan *plan);
/* Without those about the submitter. */
struct jdl_ad *fields_of_request(struct arena *a, const struct plan *plan);
/* Renews the fields that rules can change, from another plan of the same job. */
void fields_update(struct jdl_ad *fields, const struct plan *plan);

/* The fields of a job that leaves none out, so that each shows its type. */
struct jdl_ad *fields_sample(struct arena *a, const struct site *site);
