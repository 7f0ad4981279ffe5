#include "base/units.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/text.h"

int64_t divide_up(int64_t total, int64_t parts)
{
	return total / parts + (total % parts > 0);
}

int64_t larger_of(int64_t left, int64_t right)
{
	return left > right ? left : right;
}

int64_t smaller_of(int64_t left, int64_t right)
{
	return left < right ? left : right;
}

bool parse_integer(const char *text, int64_t *value)
{
	if (!string_is_made_of(text + (*text == '-' || *text == '+'), DIGITS))
		return false;
	errno = 0;
	*value = strtoll(text, NULL, 10);
	return errno == 0;
}

/* Reads digits and an optional fraction, and leaves `text` at the unit. */
static bool read_decimal(const char **text, long double *value)
{
	const char *c = *text;
	long double scale = 1;
	if (!isdigit((unsigned char)*c))
		return false;
	for (*value = 0; isdigit((unsigned char)*c); c++)
		*value = *value * 10 + (*c - '0');
	if (*c == '.')
		for (c++; isdigit((unsigned char)*c); c++) {
			*value = *value * 10 + (*c - '0');
			scale *= 10;
		}
	*value /= scale;
	*text = c + strspn(c, " ");
	return *value < INT64_MAX;
}

static bool round_up(long double exact, int64_t *rounded)
{
	if (exact >= (long double)(INT64_MAX / 2))
		return false;
	*rounded = (int64_t)exact;
	*rounded += (long double)*rounded < exact;
	return true;
}

/* 0 for a name that is no unit of time. */
static int64_t time_unit_s(const char *name)
{
	if (!*name || string_is_one_of(name, "s sec second seconds"))
		return 1;
	if (string_is_one_of(name, "m min minute minutes"))
		return MINUTE_S;
	if (string_is_one_of(name, "h hour hours"))
		return HOUR_S;
	return string_is_one_of(name, "d day days") ? DAY_S : 0;
}

bool parse_exact_duration_s(const char *text, double *duration_s)
{
	long double total;
	if (!read_decimal(&text, &total))
		return false;
	/* Slurm's D-HH:MM:SS. Its shorter forms count from the other end, and are not taken. */
	if (*text == '-' && strchr(text, ':') != strrchr(text, ':')) {
		long double hours;
		text++;
		if (!read_decimal(&text, &hours) || *text != ':')
			return false;
		total = total * DAY_S / HOUR_S + hours;
	}
	for (int colons = 0; *text == ':' && colons < 2; colons++) {
		long double part;
		text++;
		if (!read_decimal(&text, &part) || (*text && *text != ':'))
			return false;
		total = total * MINUTE_S + part;
	}
	int64_t unit_s = time_unit_s(text);
	*duration_s = (double)(total * unit_s);
	return unit_s != 0;
}

bool parse_duration_s(const char *text, int64_t *duration_s)
{
	double exact_s;
	return parse_exact_duration_s(text, &exact_s) && round_up(exact_s, duration_s);
}

bool parse_size_bytes(const char *text, int64_t unit_bytes, int64_t *size_bytes)
{
	static const char prefixes[] = "bkmgt";
	long double number;
	if (!read_decimal(&text, &number))
		return false;
	if (*text) {
		const char *prefix = strchr(prefixes, tolower((unsigned char)*text++));
		if (!prefix || (*text && !string_is_one_of(text, "b ib")))
			return false;
		unit_bytes = INT64_C(1) << (10 * (prefix - prefixes));
	}
	return round_up(number * unit_bytes, size_bytes);
}

const char *format_duration(struct arena *a, int64_t duration_s)
{
	return arena_printf(a, "%02" PRId64 ":%02" PRId64 ":%02" PRId64, duration_s / HOUR_S,
	    duration_s % HOUR_S / MINUTE_S, duration_s % MINUTE_S);
}

const char *format_integer(struct arena *a, int64_t value)
{
	/* By hand, as printf costs ten times as much and every job has many numbers. */
	char digits[sizeof "-9223372036854775808"];
	size_t first = sizeof digits;
	uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
	do
		digits[--first] = (char)('0' + rest % 10);
	while (rest /= 10);
	if (value < 0)
		digits[--first] = '-';
	return arena_strndup(a, digits + first, sizeof digits - first);
}

const char *format_count(struct arena *a, int64_t count, const char *noun)
{
	return arena_printf(a, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

int64_t monotonic_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void sleep_ms(int64_t duration_ms)
{
	struct timespec pause = { duration_ms / 1000, duration_ms % 1000 * 1000000 };
	nanosleep(&pause, NULL);
}
