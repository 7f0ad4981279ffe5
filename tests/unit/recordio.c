/* The framing of the Mesos event stream. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "backends/mesos/recordio.h"
#include "base/arena.h"

static void only_whole_frames_are_taken(void **state)
{
	static const struct {
		const char *bytes;
		enum recordio_end end;
		size_t used_bytes;
	} cases[] = {
		{ "", RECORDIO_NEEDS_MORE, 0 },
		{ "10", RECORDIO_NEEDS_MORE, 0 },
		{ "3\nab", RECORDIO_NEEDS_MORE, 0 },
		{ "100\n", RECORDIO_NEEDS_MORE, 0 },
		{ "3\na\nc4\nne", RECORDIO_RECORD, 5 },
		{ "0\n", RECORDIO_RECORD, 2 },
		{ "101", RECORDIO_TOO_LARGE, 0 },
		{ "\n{}", RECORDIO_MALFORMED, 0 },
		{ "-1\n", RECORDIO_MALFORMED, 0 },
		{ "2\r\n{}", RECORDIO_MALFORMED, 0 },
		{ "000000000000000000000", RECORDIO_MALFORMED, 0 },
	};
	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct recordio got = recordio_parse(cases[i].bytes, strlen(cases[i].bytes), 100);
		assert_int_equal(got.end, cases[i].end);
		assert_int_equal(got.used_bytes, cases[i].used_bytes);
	}
}

static void a_length_cannot_wrap_round(void **state)
{
	static const char bytes[] = "18446744073709551618\n{}";
	(void)state;
	assert_int_equal(recordio_parse(bytes, strlen(bytes), SIZE_MAX).end, RECORDIO_TOO_LARGE);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(only_whole_frames_are_taken),
		cmocka_unit_test(a_length_cannot_wrap_round) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
