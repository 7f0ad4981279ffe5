/* ClassAd semantics, as a table of expressions and what they give. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/units.h"
#include "jdl/eval.h"
#include "jdl/parse.h"

static const char *const cases[][2] = {
	{ "7 / 2 + 7 % 2 * 10", "13" },
	{ "7.0 / 2", "3.5" },
	{ "010 + 1", "11" },
	{ "1 / 0", "error" },
	{ "1 + 2 << 1 | 1", "7" },
	{ "-2 * -3 == 6 && !false", "true" },
	{ "missing > 1", "undefined" },
	{ "missing || true", "true" },
	{ "missing && false", "false" },
	{ "missing && true", "undefined" },
	{ "false && error", "false" },
	{ "error || true", "error" },
	{ "missing =?= undefined", "true" },
	{ "missing ?: 5", "5" },
	{ "missing ? 1 : 2", "undefined" },
	{ "\"Ab\" == \"aB\"", "true" },
	{ "\"Ab\" is \"aB\"", "false" },
	{ "\"a\" == 1", "error" },
	{ "Member(\"A\", {\"b\", \"a\"})", "true" },
	{ "member(1, missing)", "undefined" },
	{ "regexp(\"^x\\d+$\", \"x12\")", "true" },
	{ "regexp(\"X\", \"x\")", "false" },
	{ "regexp(\"X\", \"x\", \"i\")", "true" },
	{ "regexp(\"(\", \"x\")", "error" },
	{ "regexp(\"(*UTF)x\", \"x\")", "error" },
	{ "regexp(\"^a)$\", \"a)\")", "true" },
	{ "regexp(\"^[\\w]$\", \"a\")", "false" },
	{ "regexp(\"^[]\\d[:upper:][.-.]]+$\", \"]1A-\")", "true" },
	{ "regexp(\"^a{,2}$\", \"aa\")", "true" },
	{ "regexp(\"^a*+a$\", \"aa\")", "true" },
	{ "regexp(\"a$\", \"a\\n\")", "false" },
	{ "regexp(\"a.b\", \"a\\nb\")", "true" },
	{ "regexp(\"\\Q\", \"Q\")", "true" },
	{ "regexp(\"(a)\\1\\b\", \"aa b\")", "true" },
	{ "regexp(\"^([a-z]+)*$\", \"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa1\")", "false" },
	{ "regexp(\"^(a+)+$|1\", \"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa1\")", "true" },
	{ "Cores * self.CORES", "16" },
	{ "Inner.b", "5" },
	{ "{1, {2, 3}}[1][0]", "2" },
	{ "{1}[1]", "error" },
	{ "'Cores' + other.Cores", "12" },
	{ "other.Computing.Share", "9" },
	{ "Loop", "error" },
	{ "strcat(\"a\", 1, true)", "a1true" },
	{ "ifThenElse(Cores > 2, \"y\", 1 / 0)", "y" },
	{ "substr(\"abcdef\", -3, 2)", "de" },
	{ "ceiling(2.1) + floor(-0.5) + round(2.5)", "4" },
	{ "round(-2.5) * 100 + round(-3.5) * 10 + round(0.49999999999999994)", "-240" },
	{ "ceiling(-2.9) * 100 + int(-3.9) * 10 + floor(-4.0)", "-234" },
	{ "9223372036854775807 + 1", "error" },
	{ "nothing(1)", "error" },
};

static const char *shown(struct arena *a, struct jdl_value value)
{
	switch (value.kind) {
	case JDL_BOOLEAN:
		return value.integer ? "true" : "false";
	case JDL_INTEGER:
		return format_integer(a, value.integer);
	case JDL_REAL:
		return arena_printf(a, "%g", value.real);
	case JDL_STRING:
		return value.text;
	default:
		return value.kind == JDL_ERROR ? "error" : jdl_kind_name(value.kind);
	}
}

static void expressions_have_classad_values(void **state)
{
	(void)state;
	struct arena *a = arena_new();
	struct diags d = { .arena = a };
	struct jdl_scope job = {
		.ad = jdl_parse(a,
		    source_from_text(a, "job", "Cores = 4; Inner = [b = Cores + 1]; Loop = Loop"),
		    &d)
	};
	const struct jdl_ad *site =
	    jdl_parse(a, source_from_text(a, "site", "Cores = 8; ComputingShare = 9"), &d);

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct jdl_evaluator e = { .arena = a, .other = site };
		const struct jdl_node *node = jdl_parse_expression(
		    a, span_of_source(source_from_text(a, "case", cases[i][0])), &d);
		assert_non_null(node);
		assert_string_equal(
		    arena_printf(a, "%s: %s", cases[i][0],
		        shown(a, jdl_evaluate(&e, (struct jdl_bound){ node, &job }))),
		    arena_printf(a, "%s: %s", cases[i][0], cases[i][1]));
	}
	arena_free(a);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(expressions_have_classad_values) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
