/* The framing of the Mesos event stream: however the bytes arrive, the records are the same. */
#include <stdint.h>
#include <stdlib.h>

#include "backends/mesos/recordio.h"

enum { MAX_RECORD_BYTES = 2000 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_prefixes(const char *bytes, size_t length, const struct recordio *whole)
{
	for (size_t arrived = 0; arrived < (whole->used_bytes ? whole->used_bytes : length);
	     arrived++) {
		struct recordio part = recordio_parse(bytes, arrived, MAX_RECORD_BYTES);
		if (part.end != RECORDIO_NEEDS_MORE &&
		    (part.end != whole->end || whole->used_bytes))
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *bytes = (const char *)data;
	recordio_parse(bytes, size, SIZE_MAX);
	for (;;) {
		struct recordio next = recordio_parse(bytes, size, MAX_RECORD_BYTES);
		check_prefixes(bytes, size, &next);
		if (next.end != RECORDIO_RECORD)
			return 0;
		if (next.used_bytes > size || next.record_bytes > MAX_RECORD_BYTES ||
		    next.record + next.record_bytes != bytes + next.used_bytes ||
		    next.record[-1] != '\n' || strtoull(bytes, NULL, 10) != next.record_bytes)
			abort();
		bytes += next.used_bytes;
		size -= next.used_bytes;
	}
}
