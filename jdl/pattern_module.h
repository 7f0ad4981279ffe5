/* The module that uses PCRE2. Callers use pattern.h. */
#pragma once

#include "base/module.h"
#include "jdl/eval.h"

struct pattern_search {
	const char *perl; /* the pattern, in the syntax of PCRE2 */
	const char *text;
	bool ignores_case;
	struct jdl_evaluator *evaluator;
	__typeof__(jdl_spend)
	    *spend; /* passed in, so that the module has no copy of the evaluator */
};

enum pattern_result { PATTERN_FOUND, PATTERN_NOT_FOUND, PATTERN_MALFORMED, PATTERN_TOO_COMPLEX };

struct pattern_module {
	const char *version;
	enum pattern_result (*search)(const struct pattern_search *search);
};

extern const struct pattern_module pattern_module MODULE_TABLE;
