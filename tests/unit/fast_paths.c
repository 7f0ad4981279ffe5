/* Code that was written by hand for speed, against the library calls that it stands for. */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>

#include <cmocka.h>

#include "base/json_text.h"
#include "base/units.h"
#include "translators/cluster/usage.h"
#include "translators/fields.h"
#include "translators/fields_json.h"

static void integers_are_printed_as_by_printf(void **state)
{
	(void)state;
	struct arena *a = arena_new();
	const int64_t values[] = { 0, 9, 10, -1, -10, 1234567890123, INT64_MAX, INT64_MIN };
	for (size_t i = 0; i < COUNT_OF(values); i++)
		assert_string_equal(
		    format_integer(a, values[i]), arena_printf(a, "%" PRId64, values[i]));
	arena_free(a);
}

static void names_match_as_by_strcasecmp(void **state)
{
	(void)state;
	struct arena *a = arena_new();
	for (int byte = 1; byte < 256; byte++) {
		for (int place = 0; place < 20; place++) {
			struct name_set set = { .arena = a, .ignores_case = true };
			char *name = arena_printf(a, "%*s%cEnd", place, "", byte);
			const char *second_copy =
			    arena_printf(a, "%*s%ceND", place, "", byte ^ 0x20);
			name_set_put(&set, name, name);
			assert_ptr_equal(name_set_get(&set, second_copy),
			    strcasecmp(name, second_copy) ? NULL : name);
		}
	}
	arena_free(a);
}

static void fields_are_spelled_as_by_jansson(void **state)
{
	(void)state;
	struct arena *a = arena_new();
	for (int byte = 1; byte < 256; byte++) {
		const char *text = arena_printf(a, "%c\xc3\xa9 %c", byte, byte);
		struct jdl_ad *fields = jdl_ad_new(a);
		jdl_ad_set(fields, "text", jdl_string_new(a, text, NOWHERE));
		jdl_ad_set(fields, "number", jdl_integer_new(a, -byte, NOWHERE));
		json_t *json =
		    json_pack("{s:o, s:i}", "text", json_from_text(a, text), "number", -byte);
		assert_string_equal(fields_as_json(a, fields), json_to_text(a, json, JSON_COMPACT));
	}
	arena_free(a);
}

static void milestones_change_no_position(void **state)
{
	(void)state;
	static const char *const pieces[] = { "\n", "\r\n", "\r", "\xc3\xa9", "x", "word ", "" };
	struct arena *a = arena_new();
	struct text text = { .arena = a };
	for (size_t i = 0; i < 6000; i++)
		text_add(&text,
		    i > 2000 && i < 3000 ? "long " : pieces[(i * i + i / 3) % COUNT_OF(pieces)]);
	const struct source *marked = source_from_text(a, "text", text.data);
	const struct source plain = { .text = text.data, .length = text.length };
	assert_non_null(marked->milestones);
	for (uint32_t at = 0; at <= text.length; at++) {
		struct position quick = span_position((struct span){ marked, at, at });
		struct position slow = span_position((struct span){ &plain, at, at });
		assert_memory_equal(&quick, &slow, sizeof quick);
	}
	arena_free(a);
}

static void local_times_are_read_as_by_mktime(void **state)
{
	(void)state;
	const char *const zones[] = { "UTC0", "CET-1CEST,M3.5.0,M10.5.0/3",
		"NZST-12NZDT,M9.5.0,M4.1.0/3", "AKST9AKDT,M3.2.0,M11.1.0" };
	const time_t new_year_epoch_s = 1767225600;
	for (size_t i = 0; i < COUNT_OF(zones); i++) {
		setenv("TZ", zones[i], true);
		tzset();
		for (time_t hour = 0; hour < (time_t)365 * 24; hour++) {
			time_t epoch_s = new_year_epoch_s + hour * HOUR_S;
			struct tm time;
			char text[sizeof "2026-12-25T15:19:24"];
			assert_true(
			    strftime(text, sizeof text, ISO_TIME, localtime_r(&epoch_s, &time)));
			int64_t read_epoch_s;
			assert_true(usage_parse_time(text, ISO_TIME, &read_epoch_s));
			time.tm_isdst = -1;
			assert_int_equal(read_epoch_s, mktime(&time));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(integers_are_printed_as_by_printf),
		cmocka_unit_test(names_match_as_by_strcasecmp),
		cmocka_unit_test(fields_are_spelled_as_by_jansson),
		cmocka_unit_test(milestones_change_no_position),
		cmocka_unit_test(local_times_are_read_as_by_mktime),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
