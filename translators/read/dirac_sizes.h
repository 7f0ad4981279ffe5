/* What a DIRAC job asks for: processors, memory, work and tags. */
#pragma once

#include "translators/read/dirac_values.h"

/* Puts the cores into the gLite record, and returns the rest. */
struct demand dirac_sizes_translate(const struct dirac_pass *p);
