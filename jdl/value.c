#include "jdl/value.h"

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
