#include "jdl/functions.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/reals.h"
#include "base/spelling.h"
#include "base/text.h"
#include "base/units.h"
#include "jdl/operators.h"
#include "jdl/pattern.h"

struct call {
	struct jdl_evaluator *evaluator;
	const struct jdl_value *arguments;
	size_t count;
	int variant; /* from the table, where one C function serves several names */
};

enum { SPELLING_STEPS = 100 };
enum { ROUND_TOWARDS_ZERO, ROUND_DOWN, ROUND_UP, ROUND_NEAREST };

static struct jdl_value is_kind(const struct call *call)
{
	return value_boolean(call->arguments[0].kind == (enum jdl_kind)call->variant);
}

static struct jdl_value member(const struct call *call)
{
	struct jdl_value wanted = call->arguments[0];
	struct jdl_value list = call->arguments[1];
	if (list.kind != JDL_LIST || wanted.kind == JDL_LIST || wanted.kind == JDL_RECORD)
		return value_error("member needs a value and then a list");
	for (size_t i = 0; i < list.origin.node->items.count; i++) {
		struct jdl_value item = jdl_list_item(call->evaluator, list, i);
		if (jdl_is_true(apply_binary((enum jdl_operation)call->variant, wanted, item)))
			return value_boolean(true);
	}
	return value_boolean(false);
}

static struct jdl_value regexp(const struct call *call)
{
	for (size_t i = 0; i < call->count; i++)
		if (call->arguments[i].kind != JDL_STRING)
			return value_error("regexp needs strings");
	bool ignores_case = call->count == 3 && strpbrk(call->arguments[2].text, "iI");
	return pattern_match(
	    call->evaluator, call->arguments[0].text, call->arguments[1].text, ignores_case);
}

static struct jdl_value regexp_member(const struct call *call)
{
	struct jdl_value list = call->arguments[1];
	if (list.kind != JDL_LIST || call->arguments[0].kind != JDL_STRING)
		return value_error("regexpMember needs a pattern and then a list");

	struct jdl_value arguments[3];
	memcpy(arguments, call->arguments, call->count * sizeof *arguments);
	for (size_t i = 0; i < list.origin.node->items.count; i++) {
		arguments[1] = jdl_list_item(call->evaluator, list, i);
		struct jdl_value found =
		    regexp(&(struct call){ call->evaluator, arguments, call->count, 0 });
		if (!jdl_is_false(found))
			return found;
	}
	return value_boolean(false);
}

/* NULL for lists and records. */
static const char *as_text(struct arena *a, struct jdl_value value)
{
	switch (value.kind) {
	case JDL_STRING:
		return value.text;
	case JDL_BOOLEAN:
		return value.integer ? "true" : "false";
	case JDL_INTEGER:
		return format_integer(a, value.integer);
	case JDL_REAL:
		return arena_printf(a, value.real == 0 ? "%.1f" : "%.15E", value.real);
	default:
		return NULL;
	}
}

static struct jdl_value concatenate(const struct call *call)
{
	struct text joined = { .arena = call->evaluator->arena };
	for (size_t i = 0; i < call->count; i++) {
		const char *part = as_text(joined.arena, call->arguments[i]);
		if (call->arguments[i].kind == JDL_REAL && !isfinite(call->arguments[i].real))
			return value_error("the number is too large");
		if (!part)
			return value_error("a list or record cannot become a string");
		if (jdl_spend(call->evaluator, strlen(part) / JDL_STEP_BYTES))
			text_add(&joined, part);
	}
	return value_string(text_string(&joined));
}

static struct jdl_value change_case(const struct call *call)
{
	struct jdl_value text = concatenate(call);
	if (text.kind != JDL_STRING)
		return text;
	char *changed = arena_strdup(call->evaluator->arena, text.text);
	for (char *c = changed; *c; c++)
		*c =
		    (char)(call->variant ? toupper((unsigned char)*c) : tolower((unsigned char)*c));
	return value_string(changed);
}

static struct jdl_value substring(const struct call *call)
{
	const struct jdl_value *arguments = call->arguments;
	if (arguments[0].kind != JDL_STRING || arguments[1].kind != JDL_INTEGER ||
	    arguments[call->count - 1].kind != JDL_INTEGER)
		return value_error("substr needs a string, an offset and perhaps a length");

	/* Negative numbers count from the end. */
	int64_t size = (int64_t)strlen(arguments[0].text);
	int64_t begin = arguments[1].integer;
	begin = begin < 0 ? larger_of(size + begin, 0) : smaller_of(begin, size);
	int64_t length = call->count == 3 ? arguments[2].integer : size;
	length =
	    length < 0 ? larger_of(size - begin + length, 0) : smaller_of(length, size - begin);
	jdl_spend(call->evaluator, (size_t)length / JDL_STEP_BYTES);
	return value_string(
	    arena_strndup(call->evaluator->arena, arguments[0].text + begin, (size_t)length));
}

static struct jdl_value size_of(const struct call *call)
{
	struct jdl_value value = call->arguments[0];
	if (value.kind == JDL_STRING)
		return value_integer((int64_t)strlen(value.text));
	if (value.kind == JDL_LIST)
		return value_integer((int64_t)value.origin.node->items.count);
	if (value.kind == JDL_RECORD)
		return value_integer((int64_t)value.origin.node->record->by_name.name_count);
	return value_error("size needs a string, a list or a record");
}

static struct jdl_value to_real(const struct call *call)
{
	struct jdl_value value = call->arguments[0];
	double real;
	if (jdl_as_real(value, &real))
		return value_real(real);
	if (value.kind == JDL_STRING) {
		char *end;
		real = strtod(value.text, &end);
		if (end != value.text)
			return value_real(real);
	}
	return value_error("the value is not a number");
}

static struct jdl_value to_integer(const struct call *call)
{
	if (call->arguments[0].kind == JDL_INTEGER)
		return call->arguments[0];
	struct jdl_value value = to_real(call);
	if (value.kind != JDL_REAL)
		return value;
	if (!(value.real > -0x1p62 && value.real < 0x1p62))
		return value_error("the number is too large");

	if (call->variant == ROUND_DOWN)
		value.real = round_down(value.real);
	else if (call->variant == ROUND_UP)
		value.real = round_up(value.real);
	else if (call->variant == ROUND_NEAREST)
		value.real = round_to_nearest(value.real);
	return value_integer((int64_t)value.real);
}

static struct jdl_value extreme(const struct call *call)
{
	struct jdl_value list = call->arguments[0];
	struct jdl_value best = { .kind = JDL_UNDEFINED };
	bool has_real = false;
	double real;
	if (list.kind != JDL_LIST)
		return value_error("min and max need a list");
	for (size_t i = 0; i < list.origin.node->items.count; i++) {
		struct jdl_value item = jdl_list_item(call->evaluator, list, i);
		if (item.kind == JDL_UNDEFINED)
			continue;
		if (!jdl_as_real(item, &real))
			return value_error("min and max need numbers");
		has_real |= item.kind == JDL_REAL;
		if (!jdl_is_false(apply_binary((enum jdl_operation)call->variant, item, best)))
			best = item;
		if (i > 0 && best.kind == JDL_BOOLEAN)
			best = value_integer(best.integer);
	}
	return has_real && jdl_as_real(best, &real) ? value_real(real) : best;
}

/* Matches storage elements, of which only a broker knows. */
static struct jdl_value gang_match(const struct call *call)
{
	(void)call;
	return (struct jdl_value){ .kind = JDL_UNDEFINED };
}

static const struct function {
	const char *name;
	size_t fewest_arguments;
	size_t max_arguments;
	struct jdl_value (*apply)(const struct call *);
	int variant;
} functions[] = {
	{ "member", 2, 2, member, JDL_EQUAL },
	{ "identicalMember", 2, 2, member, JDL_IS },
	{ "regexp", 2, 3, regexp, 0 },
	{ "regexpMember", 2, 3, regexp_member, 0 },
	{ "anyMatch", 2, 2, gang_match, 0 },
	{ "allMatch", 2, 2, gang_match, 0 },
	{ "strcat", 0, SIZE_MAX, concatenate, 0 },
	{ "string", 1, 1, concatenate, 0 },
	{ "toLower", 1, 1, change_case, false },
	{ "toUpper", 1, 1, change_case, true },
	{ "substr", 2, 3, substring, 0 },
	{ "size", 1, 1, size_of, 0 },
	{ "real", 1, 1, to_real, 0 },
	{ "int", 1, 1, to_integer, ROUND_TOWARDS_ZERO },
	{ "floor", 1, 1, to_integer, ROUND_DOWN },
	{ "ceiling", 1, 1, to_integer, ROUND_UP },
	{ "round", 1, 1, to_integer, ROUND_NEAREST },
	{ "min", 1, 1, extreme, JDL_LESS },
	{ "max", 1, 1, extreme, JDL_GREATER },
	{ "isUndefined", 1, 1, is_kind, JDL_UNDEFINED },
	{ "isError", 1, 1, is_kind, JDL_ERROR },
	{ "isBoolean", 1, 1, is_kind, JDL_BOOLEAN },
	{ "isInteger", 1, 1, is_kind, JDL_INTEGER },
	{ "isReal", 1, 1, is_kind, JDL_REAL },
	{ "isString", 1, 1, is_kind, JDL_STRING },
	{ "isList", 1, 1, is_kind, JDL_LIST },
	{ "isClassAd", 1, 1, is_kind, JDL_RECORD },
};

static const struct function *find_function(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(functions); i++)
		if (strcasecmp(functions[i].name, name) == 0)
			return &functions[i];
	return NULL;
}

static const char *tell_unknown(struct arena *a, const char *name)
{
	struct spelling spelling = { .written = name };
	for (size_t i = 0; i < COUNT_OF(functions); i++)
		spelling_offer(&spelling, functions[i].name);
	if (spelling.best)
		return arena_printf(
		    a, "there is no function %s; did you mean %s?", name, spelling.best);
	return arena_printf(a, "there is no function %s", string_excerpt(a, name));
}

const char *jdl_call_mistake(struct arena *a, const struct jdl_node *call)
{
	static const struct function choice = { "ifThenElse", 3, 3, NULL, 0 };
	const struct function *function =
	    strcasecmp(call->text, choice.name) == 0 ? &choice : find_function(call->text);
	if (!function)
		return tell_unknown(a, call->text);
	if (call->items.count < function->fewest_arguments ||
	    call->items.count > function->max_arguments)
		return arena_printf(a, "%s cannot take %s", function->name,
		    format_count(a, (int64_t)call->items.count, "argument"));
	return NULL;
}

struct jdl_value apply_function(struct jdl_evaluator *e, struct jdl_bound call)
{
	const struct jdl_nodes *nodes = &call.node->items;
	const char *mistake = jdl_call_mistake(e->arena, call.node);
	if (mistake) {
		jdl_spend(e, SPELLING_STEPS);
		return value_error(mistake);
	}
	const struct function *function = find_function(call.node->text);
	if (!function)
		return apply_choice(
		    e, call.scope, nodes->items[0], nodes->items[1], nodes->items[2]);
	if (!jdl_spend(e, nodes->count))
		return value_error("too much work");

	struct jdl_value *arguments = arena_alloc(e->arena, (nodes->count + 1) * sizeof *arguments);
	const struct jdl_value *undefined = NULL;
	for (size_t i = 0; i < nodes->count; i++) {
		bool takes_anything = function->apply == is_kind ||
		    (function->apply == member && function->variant == JDL_IS && i == 0);
		arguments[i] = jdl_evaluate(e, (struct jdl_bound){ nodes->items[i], call.scope });
		if (arguments[i].kind == JDL_ERROR && !takes_anything)
			return arguments[i];
		if (arguments[i].kind == JDL_UNDEFINED && !takes_anything && !undefined)
			undefined = &arguments[i];
	}
	if (undefined)
		return *undefined;
	return function->apply(&(struct call){ e, arguments, nodes->count, function->variant });
}
