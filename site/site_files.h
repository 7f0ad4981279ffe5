/* The site file and the *.conf files in the directory of its name with .d added. */
#pragma once

#include "site/site.h"

/* In the order in which they count. With `is_optional`, the first may be absent. */
bool site_files_read(
    struct arena *a, const char *path, bool is_optional, struct site_files *files, struct diags *d);
/* Changes whenever one of them changes, comes or goes. */
uint64_t site_files_signature(const char *path);

/* Whether the place is in a section that only a submission needs, such as a rule. */
bool site_place_is_policy(struct arena *a, struct span at);
