/* The [glue] section: what the site publishes, as JDL values or as information systems print it. */
#pragma once

#include "jdl/tree.h"
#include "site/ini_lines.h"

void site_glue_set(
    struct arena *a, struct jdl_ad *glue, const struct ini_entry *entry, struct diags *d);
