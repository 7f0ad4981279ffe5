#include "base/moment.h"

#include <inttypes.h>
#include <time.h>

#include "base/units.h"

#define LAST_EPOCH_S INT64_C(253402300799) /* the end of the year 9999 */

static bool parse_date(const char *text, const char *form, int64_t *epoch_s)
{
	struct tm written = { .tm_isdst = -1 };
	/* Or 01-03-26 would be in the year 1, and select every job. */
	const char *zone =
	    strspn(text, DIGITS) == strlen("2026") ? strptime(text, form, &written) : NULL;
	if (!zone)
		return false;
	if (*zone == '.' && string_ends_with(form, "%T")) /* as logs have it */
		zone += 1 + strspn(zone + 1, DIGITS);
	struct tm utc = written;
	*epoch_s = timegm(&utc);
	if (utc.tm_mday != written.tm_mday) /* 30 February */
		return false;
	if (string_equals(zone, " UTC"))
		return true;
	tzset();
	/* The name that moment_local prints also tells which of autumn's two hours is meant. */
	for (int is_summer = 1; is_summer >= 0; is_summer--)
		if (*zone == ' ' && string_equals(zone + 1, tzname[is_summer]))
			written.tm_isdst = is_summer;
	if (!*zone || written.tm_isdst >= 0) {
		*epoch_s = mktime(&written);
		return true;
	}
	const char *end = strptime(zone, "%z", &written);
	*epoch_s -= written.tm_gmtoff;
	return end && !*end;
}

bool moment_parse(const char *text, enum direction direction, int64_t *epoch_s)
{
	static const char *const forms[] = { "%F", "%F %R", "%FT%R", "%F %T", "%FT%T" };
	if (*text == '@')
		return parse_integer(text + 1, epoch_s) && *epoch_s >= 0;
	for (size_t i = 0; i < COUNT_OF(forms); i++)
		if (parse_date(text, forms[i], epoch_s))
			return true;
	int64_t distance_s = 0;
	text += direction == FORWARD && *text == '+';
	/* A bare number could as well be a year or a date. */
	if (!direction ||
	    !(string_equals(text, "now") ||
	        (strpbrk(text, LETTERS) && parse_duration_s(text, &distance_s))))
		return false;
	*epoch_s = larger_of(time(NULL) + direction * smaller_of(distance_s, LAST_EPOCH_S / 2), 0);
	return true;
}

static const char *format(struct arena *a, int64_t epoch_s,
    struct tm *(*split)(const time_t *moment, struct tm *parts), const char *form)
{
	char text[64];
	struct tm parts;
	time_t moment = smaller_of(larger_of(epoch_s, 0), LAST_EPOCH_S);
	strftime(text, sizeof text, form, split(&moment, &parts));
	return arena_strdup(a, text);
}

const char *moment_utc(struct arena *a, int64_t epoch_s)
{
	return format(a, epoch_s, gmtime_r, "%FT%TZ");
}

const char *moment_local(struct arena *a, int64_t epoch_s)
{
	return format(a, epoch_s, localtime_r, "%F %T %Z");
}

const char *moment_age(struct arena *a, int64_t duration_s)
{
	static const struct {
		int64_t size_s;
		char letter;
	} units[] = { { DAY_S, 'd' }, { HOUR_S, 'h' }, { MINUTE_S, 'm' } };
	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (duration_s >= 2 * units[i].size_s)
			return arena_printf(
			    a, "%" PRId64 "%c", duration_s / units[i].size_s, units[i].letter);
	return arena_printf(a, "%" PRId64 "s", larger_of(duration_s, 0));
}
