/* The regular expressions of regexp(): POSIX extended, with Perl's \d. */
#pragma once

#include "jdl/eval.h"

/* True, false or an error. Patterns that could take unbounded time or memory are errors. */
struct jdl_value pattern_match(
    struct jdl_evaluator *e, const char *pattern, const char *text, bool ignores_case);
