/* BLAH's flat form of CERequirements: X_Min='5', X='"text"' and X[0]='"member"'. */
#pragma once

#include "gateway/request.h"

/* Adds CERequirements, and attributes about the submitter. The logic is lost, so every name must
 * hold. */
void variables_add_to_ad(struct arena *a, const struct assignments *variables, struct jdl_ad *ad);

/* The reverse, for a site's old hook: what BLAH would have written for this ad. */
struct assignments variables_of_ad(const struct attribute_reader *r);

/* Whether the variable is about time or memory. */
bool variable_is_limit(struct arena *a, const char *name);

/* Whether the ad has a Walltime, or CERequirements has "Walltime == ...". */
bool variables_give_walltime(const struct attribute_reader *r);
