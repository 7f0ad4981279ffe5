#include "base/reals.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* From 2^52 on, every double is whole. */
static bool may_have_fraction(double value)
{
	return value > -0x1p52 && value < 0x1p52;
}

double round_down(double value)
{
	if (!may_have_fraction(value))
		return value;
	double whole = (double)(int64_t)value;
	return whole > value ? whole - 1 : whole;
}

double round_up(double value)
{
	double below = round_down(value);
	return below < value ? below + 1 : below;
}

double round_to_nearest(double value)
{
	if (!may_have_fraction(value))
		return value;
	double below = round_down(value);
	double middle = below + 0.5;
	bool goes_up = value > middle || (value == middle && (int64_t)below % 2);
	return goes_up ? below + 1 : below;
}

double larger_real(double left, double right)
{
	return left > right || isnan(right) ? left : right;
}

double smaller_real(double left, double right)
{
	return left < right || isnan(right) ? left : right;
}
