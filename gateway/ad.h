/* The ClassAds that gateways send to the daemon. */
#pragma once

#include "base/diag.h"
#include "jdl/tree.h"

/* As jdl_parse, but strings have the ClassAd escapes that JDL lacks, such as \t and \303. */
struct jdl_ad *ad_parse(struct arena *a, const char *text, struct diags *d);

/* CREAM sends neither of the attributes by which HTCondor shows itself. */
bool ad_is_from_htcondor(const struct jdl_ad *ad);
