/* Grid Engine's accounting(5). */
#pragma once

#include "backends/common/accounting.h"
#include "base/name_set.h"

accounting_parser sge_parse_accounting;
accounting_finder sge_find_accounting;
/* The lines of the jobs with these numbers. NULL if the file cannot be read. */
const char *sge_accounting_excerpt(
    struct arena *a, const struct site *site, const struct name_set *numbers);
