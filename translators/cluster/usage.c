#include "translators/cluster/usage.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/units.h"
#include "translators/job.h"

#define YEAR_2200_EPOCH_S INT64_C(7258118400)
enum { MAX_DIGITS = 18, MAX_CORES = 100000000 };

bool usage_is_plausible(const struct usage *usage)
{
	return usage->cores >= 1 && usage->cores <= MAX_CORES && usage->start_epoch_s > 0 &&
	    usage->start_epoch_s < YEAR_2200_EPOCH_S && usage->end_epoch_s > 0 &&
	    usage->end_epoch_s < YEAR_2200_EPOCH_S && usage->wall_s <= (double)JOB_MAX_WALL_S &&
	    usage->cpu_s <= (double)JOB_MAX_CPU_S;
}

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* Returns where the digits end, or NULL if there are none or too many. */
static const char *read_count(const char *text, int64_t *value)
{
	int length = 0;
	int64_t sum = 0;
	for (; is_digit(text[length]); length++) {
		if (length == MAX_DIGITS)
			return NULL;
		sum = sum * 10 + (text[length] - '0');
	}
	*value = sum;
	return length ? text + length : NULL;
}

bool usage_parse_count(const char *text, int64_t *value)
{
	text = read_count(text, value);
	return text && !*text;
}

bool usage_parse_number(const char *text, double *value)
{
	int64_t whole;
	int64_t fraction = 0;
	int64_t scale = 1;
	text = read_count(text, &whole);
	if (!text)
		return false;
	if (*text == '.')
		for (text++; is_digit(*text); text++)
			if (scale < INT32_MAX) {
				fraction = fraction * 10 + (*text - '0');
				scale *= 10;
			}
	*value = (double)whole + (double)fraction / (double)scale;
	return !*text;
}

/* mktime looks at /etc/localtime on each call, so it is kept for days when the clocks change. */
static int64_t local_epoch_s(struct tm *time)
{
	time_t as_if_utc = timegm(time);
	struct tm before;
	struct tm after;
	if (localtime_r(&(time_t){ as_if_utc - DAY_S }, &before) &&
	    localtime_r(&(time_t){ as_if_utc + DAY_S }, &after) &&
	    before.tm_gmtoff == after.tm_gmtoff)
		return as_if_utc - before.tm_gmtoff;
	time->tm_isdst = -1;
	return mktime(time);
}

bool usage_parse_time(const char *text, const char *format, int64_t *epoch_s)
{
	struct tm time = { 0 };
	const char *end = strptime(text, format, &time);
	if (!end || *end)
		return false;
	int day = time.tm_mday;
	*epoch_s = local_epoch_s(&time);
	return time.tm_mday == day; /* 30 February would move on */
}

int64_t usage_count_pbs_cores(const char *exec_host)
{
	int64_t cores = 0;
	for (const char *at = strchr(exec_host, '/'); at; at = strpbrk(at, "/,")) {
		int64_t first;
		int64_t count = 1;
		at = read_count(at + 1, &first);
		if (at && (*at == '-' || *at == '*')) {
			bool is_range = *at == '-';
			at = read_count(at + 1, &count);
			count = is_range ? count - first + 1 : count;
		}
		if (!at || count < 0 || count > MAX_CORES)
			return 0;
		cores += count;
	}
	return cores;
}
