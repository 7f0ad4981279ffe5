#include "jdl/pattern_module.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/text.h"

enum {
	MAX_HEAP_KIB = 8192,
	WORKSPACE_INTS = 3000,     /* bounds the states that a match without backtracking follows */
	STEPS_PER_TEXT_BYTE = 400, /* what such a match is charged */
};

/*
 * PCRE2 does not say how many steps it took, so the limit rises, and each try is paid for in full.
 * A pattern such as ^(a+)+$ defeats backtracking, and is left to PCRE2's other algorithm.
 */
static int match_within_limits(const struct pattern_search *s, const pcre2_code *code)
{
	static const uint32_t step_limits[] = { 400, 6000, 100000 };
	PCRE2_SPTR text = (PCRE2_SPTR)s->text;
	pcre2_match_data *data = pcre2_match_data_create(1, NULL);
	pcre2_match_context *limits = pcre2_match_context_create(NULL);
	int result = PCRE2_ERROR_NOMEMORY;
	if (data && limits) {
		pcre2_set_heap_limit(limits, MAX_HEAP_KIB);
		result = PCRE2_ERROR_MATCHLIMIT;
	}
	for (size_t i = 0; i < COUNT_OF(step_limits) && result == PCRE2_ERROR_MATCHLIMIT &&
	     s->spend(s->evaluator, step_limits[i]);
	     i++) {
		pcre2_set_match_limit(limits, step_limits[i]);
		result = pcre2_match(code, text, PCRE2_ZERO_TERMINATED, 0, 0, data, limits);
	}
	if (result == PCRE2_ERROR_MATCHLIMIT &&
	    s->spend(s->evaluator, strlen(s->text) * STEPS_PER_TEXT_BYTE)) {
		int workspace[WORKSPACE_INTS];
		result = pcre2_dfa_match(code, text, PCRE2_ZERO_TERMINATED, 0, PCRE2_DFA_SHORTEST,
		    data, limits, workspace, COUNT_OF(workspace));
	}
	pcre2_match_context_free(limits);
	pcre2_match_data_free(data);
	return result;
}

static enum pattern_result search(const struct pattern_search *s)
{
	uint32_t options = PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY | PCRE2_NO_AUTO_POSSESS |
	    (s->ignores_case ? PCRE2_CASELESS : 0);
	int error;
	PCRE2_SIZE error_offset;
	pcre2_code *code = pcre2_compile(
	    (PCRE2_SPTR)s->perl, PCRE2_ZERO_TERMINATED, options, &error, &error_offset, NULL);
	if (!code)
		return error == PCRE2_ERROR_PATTERN_TOO_LARGE ? PATTERN_TOO_COMPLEX
		                                              : PATTERN_MALFORMED;

	size_t code_bytes = 0;
	int result = PCRE2_ERROR_NOMEMORY;
	if (pcre2_pattern_info(code, PCRE2_INFO_SIZE, &code_bytes) == 0 &&
	    s->spend(s->evaluator, code_bytes / JDL_STEP_BYTES))
		result = match_within_limits(s, code);
	pcre2_code_free(code);
	if (result >= 0)
		return PATTERN_FOUND;
	return result == PCRE2_ERROR_NOMATCH ? PATTERN_NOT_FOUND : PATTERN_TOO_COMPLEX;
}

const struct pattern_module pattern_module = {
	.version = CEBATCH_VERSION,
	.search = search,
};
