/* RecordIO, the framing of the master's event stream: a decimal length, a newline, those bytes. */
#pragma once

#include <stddef.h>

enum recordio_end { RECORDIO_RECORD, RECORDIO_NEEDS_MORE, RECORDIO_MALFORMED, RECORDIO_TOO_LARGE };

struct recordio {
	enum recordio_end end;
	const char *record; /* within the input */
	size_t record_bytes;
	size_t used_bytes; /* with the length's line; 0 unless there is a record */
};

/* The first record of `bytes`. Its length alone shows that it is larger than `max_bytes`. */
struct recordio recordio_parse(const char *bytes, size_t length, size_t max_bytes);
