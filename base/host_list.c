#include "base/host_list.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"

enum { NUMBER_MAX_DIGITS = 15 };

/* A name, split at the last number in its first label: wn|012|.example.org */
struct host {
	const char *prefix;
	const char *digits;
	const char *suffix;
	int64_t number;
};

static struct host split(struct arena *a, const char *name)
{
	bool is_address = string_is_made_of(name, DIGITS ".");
	size_t end = is_address ? strlen(name) : strcspn(name, ".");
	size_t begin = end;
	while (begin > 0 && strchr(DIGITS, name[begin - 1]) && end - begin < NUMBER_MAX_DIGITS)
		begin--;
	struct host host = { arena_strndup(a, name, begin),
		arena_strndup(a, name + begin, end - begin), name + end, -1 };
	parse_integer(host.digits, &host.number);
	return host;
}

static int compare_families(const struct host *left, const struct host *right)
{
	int order = strcmp(left->prefix, right->prefix);
	order = order ? order : strcmp(left->suffix, right->suffix);
	return order ? order : (left->number >= 0) - (right->number >= 0);
}

static int compare_hosts(const void *left_host, const void *right_host)
{
	const struct host *left = left_host;
	const struct host *right = right_host;
	int order = compare_families(left, right);
	order = order ? order : (int)strlen(left->digits) - (int)strlen(right->digits);
	return order ? order : strcmp(left->digits, right->digits);
}

static bool follows(const struct host *host, const struct host *before)
{
	return host->number == before->number + 1 &&
	    (strlen(host->digits) == strlen(before->digits) ||
	        (*host->digits != '0' && *before->digits != '0'));
}

/* Zeros that all the numbers start with go before the bracket. */
static size_t shared_zeros(const struct host *family, size_t count)
{
	size_t zeros = SIZE_MAX;
	for (size_t i = 0; i < count; i++) {
		size_t own = strspn(family[i].digits, "0");
		own -= !family[i].digits[own];
		zeros = own < zeros ? own : zeros;
	}
	return zeros;
}

static void add_family(struct text *out, const struct host *family, size_t count)
{
	text_add_item(out, ",", family->prefix);
	if (count == 1) {
		text_printf(out, "%s%s", family->digits, family->suffix);
		return;
	}
	size_t zeros = shared_zeros(family, count);
	text_printf(out, "%.*s[", (int)zeros, family->digits);
	for (size_t first = 0, last = 0; first < count; first = ++last) {
		while (last + 1 < count && follows(&family[last + 1], &family[last]))
			last++;
		text_printf(out, "%s%s", first ? "," : "", family[first].digits + zeros);
		if (last > first)
			text_printf(out, "-%s", family[last].digits + zeros);
	}
	text_printf(out, "]%s", family->suffix);
}

const char *host_list_compress(struct arena *a, const struct strings *hosts)
{
	struct host *sorted = arena_alloc(a, (hosts->count + 1) * sizeof *sorted);
	for (size_t i = 0; i < hosts->count; i++)
		sorted[i] = split(a, hosts->items[i]);
	qsort(sorted, hosts->count, sizeof *sorted, compare_hosts);
	size_t count = 0;
	for (size_t i = 0; i < hosts->count; i++)
		if (!count || compare_hosts(&sorted[i], &sorted[count - 1]) != 0)
			sorted[count++] = sorted[i];

	struct text out = { .arena = a };
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && compare_families(&sorted[first], &sorted[end]) == 0)
			end++;
		add_family(&out, &sorted[first], end - first);
	}
	return text_string(&out);
}

/* NAME, or PREFIX[01-09,12]SUFFIX. */
static bool expand(struct arena *a, const char *item, struct strings *hosts)
{
	const char *open = strchr(item, '[');
	const char *close = strchr(item, ']');
	if (!open && !close) {
		strings_add(a, hosts, item);
		return true;
	}
	if (!open || !close || close < open || strpbrk(close + 1, "[]"))
		return false;
	struct strings ranges =
	    strings_split(a, arena_strndup(a, open + 1, (size_t)(close - open - 1)), ",");
	FOR_EACH (range, &ranges) {
		const char *dash = strchr(*range, '-');
		int width = (int)strcspn(*range, "-");
		int64_t first;
		int64_t last;
		if (!parse_integer(arena_strndup(a, *range, (size_t)width), &first) ||
		    !parse_integer(dash ? dash + 1 : *range, &last) || last < first ||
		    last - first >= HOST_LIST_MAX_HOSTS - (int64_t)hosts->count)
			return false;
		for (int64_t step = 0; step <= last - first; step++)
			strings_add(a, hosts,
			    arena_printf(a, "%.*s%0*" PRId64 "%s", (int)(open - item), item, width,
			        first + step, close + 1));
	}
	return ranges.count > 0;
}

bool host_list_expand(struct arena *a, const char *list, struct strings *hosts)
{
	char *spaced = arena_strdup(a, list);
	bool is_in_brackets = false;
	for (char *c = spaced; *c; c++) {
		is_in_brackets = *c == '[' || (is_in_brackets && *c != ']');
		if (*c == ',' && !is_in_brackets)
			*c = ' ';
	}
	struct strings items = strings_split(a, spaced, BLANKS);
	FOR_EACH (item, &items)
		if (!expand(a, *item, hosts))
			return false;
	return true;
}

const char *host_short_name(struct arena *a, const char *host)
{
	char *name =
	    arena_strndup(a, host, strcspn(host, string_is_made_of(host, DIGITS ".") ? "" : "."));
	for (char *c = name; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return name;
}

const char *own_host_name(struct arena *a)
{
	char name[HOST_NAME_MAX + 1] = "";
	gethostname(name, sizeof name - 1);
	return arena_strdup(a, name);
}
