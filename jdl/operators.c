#include "jdl/operators.h"

#include <math.h>
#include <string.h>
#include <strings.h>

struct jdl_value value_boolean(bool truth)
{
	return (struct jdl_value){ .kind = JDL_BOOLEAN, .integer = truth };
}

struct jdl_value value_integer(int64_t integer)
{
	return (struct jdl_value){ .kind = JDL_INTEGER, .integer = integer };
}

struct jdl_value value_real(double real)
{
	return (struct jdl_value){ .kind = JDL_REAL, .real = real };
}

struct jdl_value value_string(const char *text)
{
	return (struct jdl_value){ .kind = JDL_STRING, .text = text };
}

struct jdl_value value_error(const char *why)
{
	return (struct jdl_value){ .kind = JDL_ERROR, .text = why };
}

bool jdl_as_real(struct jdl_value value, double *real)
{
	*real = value.kind == JDL_REAL ? value.real : (double)value.integer;
	return value.kind == JDL_REAL || value.kind == JDL_INTEGER || value.kind == JDL_BOOLEAN;
}

bool jdl_is_true(struct jdl_value value)
{
	double real;
	return jdl_as_real(value, &real) && real != 0;
}

bool jdl_is_false(struct jdl_value value)
{
	double real;
	return jdl_as_real(value, &real) && real == 0;
}

const char *jdl_kind_name(enum jdl_kind kind)
{
	static const char *const names[] = {
		[JDL_UNDEFINED] = "undefined",
		[JDL_ERROR] = "an error",
		[JDL_BOOLEAN] = "true or false",
		[JDL_INTEGER] = "a number",
		[JDL_REAL] = "a number",
		[JDL_STRING] = "a string",
		[JDL_LIST] = "a list",
		[JDL_RECORD] = "a record",
	};
	return kind <= JDL_RECORD ? names[kind] : "an expression";
}

struct jdl_value apply_unary(enum jdl_operation operation, struct jdl_value operand)
{
	double real;
	if (operand.kind == JDL_UNDEFINED || operand.kind == JDL_ERROR)
		return operand;
	if (!jdl_as_real(operand, &real))
		return value_error("the operand is not a number");
	if (operation == JDL_NOT)
		return value_boolean(real == 0);
	if (operand.kind == JDL_BOOLEAN)
		return value_error("the operand is not a number");
	if (operation == JDL_KEEP_SIGN)
		return operand;
	if (operation == JDL_NEGATE)
		return apply_binary(JDL_MULTIPLY, operand, value_integer(-1));
	if (operand.kind != JDL_INTEGER)
		return value_error("~ needs an integer");
	return value_integer(~operand.integer);
}

static struct jdl_value identical(struct jdl_value left, struct jdl_value right)
{
	if (left.kind != right.kind)
		return value_boolean(false);
	switch (left.kind) {
	case JDL_STRING:
		return value_boolean(strcmp(left.text, right.text) == 0);
	case JDL_REAL:
		return value_boolean(left.real == right.real);
	case JDL_LIST:
	case JDL_RECORD:
		return value_error("lists and records cannot be compared");
	default:
		return value_boolean(left.integer == right.integer);
	}
}

static struct jdl_value compare(
    enum jdl_operation operation, struct jdl_value left, struct jdl_value right)
{
	double left_real;
	double right_real;
	int order;
	if (left.kind == JDL_STRING && right.kind == JDL_STRING)
		order = strcasecmp(left.text, right.text);
	else if (!jdl_as_real(left, &left_real) || !jdl_as_real(right, &right_real))
		return value_error("only two numbers or two strings can be compared");
	else if (left.kind == JDL_REAL || right.kind == JDL_REAL)
		order = (left_real > right_real) - (left_real < right_real);
	else
		order = (left.integer > right.integer) - (left.integer < right.integer);

	switch (operation) {
	case JDL_EQUAL:
		return value_boolean(order == 0);
	case JDL_NOT_EQUAL:
		return value_boolean(order != 0);
	case JDL_LESS:
		return value_boolean(order < 0);
	case JDL_AT_MOST:
		return value_boolean(order <= 0);
	case JDL_GREATER:
		return value_boolean(order > 0);
	default:
		return value_boolean(order >= 0);
	}
}

static struct jdl_value finite_real(double real)
{
	return isfinite(real) ? value_real(real) : value_error("the number is too large");
}

static struct jdl_value calculate_reals(enum jdl_operation operation, double left, double right)
{
	switch (operation) {
	case JDL_ADD:
		return finite_real(left + right);
	case JDL_SUBTRACT:
		return finite_real(left - right);
	case JDL_MULTIPLY:
		return finite_real(left * right);
	case JDL_DIVIDE:
		return right == 0 ? value_error("division by zero") : finite_real(left / right);
	default:
		return value_error("% needs integers");
	}
}

/* Where HTCondor wraps around, this gives an error: a wrapped limit would be a wrong one. */
static struct jdl_value calculate_integers(
    enum jdl_operation operation, int64_t left, int64_t right)
{
	int64_t result = 0;
	bool overflows;
	if (operation == JDL_ADD) {
		overflows = __builtin_add_overflow(left, right, &result);
	} else if (operation == JDL_SUBTRACT) {
		overflows = __builtin_sub_overflow(left, right, &result);
	} else if (operation == JDL_MULTIPLY) {
		overflows = __builtin_mul_overflow(left, right, &result);
	} else if (right == 0) {
		return value_error("division by zero");
	} else {
		overflows = left == INT64_MIN && right == -1;
		if (!overflows)
			result = operation == JDL_DIVIDE ? left / right : left % right;
	}
	return overflows ? value_error("the number is too large") : value_integer(result);
}

static struct jdl_value calculate_bits(enum jdl_operation operation, int64_t left, int64_t right)
{
	unsigned places = (unsigned)(right & 63);
	switch (operation) {
	case JDL_BIT_OR:
		return value_integer(left | right);
	case JDL_BIT_XOR:
		return value_integer(left ^ right);
	case JDL_BIT_AND:
		return value_integer(left & right);
	case JDL_SHIFT_LEFT:
		return value_integer((int64_t)((uint64_t)left << places));
	case JDL_SHIFT_RIGHT:
		return value_integer(left >> places);
	default:
		return value_integer((int64_t)((uint64_t)left >> places));
	}
}

struct jdl_value apply_binary(
    enum jdl_operation operation, struct jdl_value left, struct jdl_value right)
{
	if (operation == JDL_IS)
		return identical(left, right);
	if (operation == JDL_IS_NOT)
		return apply_unary(JDL_NOT, identical(left, right));
	if (left.kind == JDL_ERROR || right.kind == JDL_ERROR)
		return left.kind == JDL_ERROR ? left : right;
	if (left.kind == JDL_UNDEFINED || right.kind == JDL_UNDEFINED)
		return left.kind == JDL_UNDEFINED ? left : right;
	if (operation >= JDL_EQUAL && operation <= JDL_AT_LEAST)
		return compare(operation, left, right);

	if (operation < JDL_ADD) {
		if (left.kind != JDL_INTEGER || right.kind != JDL_INTEGER)
			return value_error("bit operations need integers; did you mean && or ||?");
		return calculate_bits(operation, left.integer, right.integer);
	}
	double left_real;
	double right_real;
	if (!jdl_as_real(left, &left_real) || !jdl_as_real(right, &right_real))
		return value_error("arithmetic needs numbers");
	if (left.kind == JDL_REAL || right.kind == JDL_REAL)
		return calculate_reals(operation, left_real, right_real);
	return calculate_integers(operation, left.integer, right.integer);
}
