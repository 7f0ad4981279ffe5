/* Of two directives for one thing a scheduler keeps one, and which differs between versions. */
#pragma once

#include "backends/common/directive_options.h"
#include "backends/common/submission.h"

/* Warns of each rule's raw directive that sets what `s` already asks for. */
void warn_of_directive_clashes(const struct submission *s, const struct plan *plan,
    option_reader *read_options, struct diags *d);
