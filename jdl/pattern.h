/* The regular expressions of regexp(): POSIX extended, with Perl's \d, \w, \s, \b and \1. */
#pragma once

#include "jdl/eval.h"

/* True, false or an error. The work counts against the evaluator's limit. */
struct jdl_value pattern_match(
    struct jdl_evaluator *e, const char *pattern, const char *text, bool ignores_case);
