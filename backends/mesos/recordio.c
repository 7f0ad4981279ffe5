#include "backends/mesos/recordio.h"

enum { MAX_DIGITS = 20 };

struct recordio recordio_parse(const char *bytes, size_t length, size_t max_bytes)
{
	size_t record_bytes = 0;
	size_t digits = 0;
	for (; digits < length && bytes[digits] != '\n'; digits++) {
		if (bytes[digits] < '0' || bytes[digits] > '9' || digits == MAX_DIGITS)
			return (struct recordio){ .end = RECORDIO_MALFORMED };
		if (__builtin_mul_overflow(record_bytes, 10, &record_bytes) ||
		    __builtin_add_overflow(record_bytes, bytes[digits] - '0', &record_bytes) ||
		    record_bytes > max_bytes)
			return (struct recordio){ .end = RECORDIO_TOO_LARGE };
	}
	if (length && !digits)
		return (struct recordio){ .end = RECORDIO_MALFORMED };
	if (digits == length || length - digits - 1 < record_bytes)
		return (struct recordio){ .end = RECORDIO_NEEDS_MORE };
	return (struct recordio){ RECORDIO_RECORD, bytes + digits + 1, record_bytes,
		digits + 1 + record_bytes };
}
