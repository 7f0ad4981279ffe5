#include "jdl/operators.h"

#include <math.h>
#include <string.h>
#include <strings.h>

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
	case JDL_LESS_OR_EQUAL:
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
	if (operation >= JDL_EQUAL && operation <= JDL_GREATER_OR_EQUAL)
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
