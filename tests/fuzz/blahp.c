/* Any bytes make lines; a line survives the trip to a worker; any text is one field of a reply. */
#include <stdlib.h>
#include <string.h>

#include "gateway/blahp.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct strings fields_of_line(struct arena *a, const char *text)
{
	struct blahp_line line = { .field.arena = a };
	if (blahp_feed(&line, text, strlen(text)) != strlen(text) || !line.is_complete)
		abort();
	return line.fields;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena *a = arena_new();
	for (size_t used = 0; used < size && size < BLAHP_LINE_MAX_BYTES / 2;) {
		struct blahp_line line = { .field.arena = a };
		used += blahp_feed(&line, (const char *)data + used, size - used);
		struct strings again = fields_of_line(a, blahp_join(a, &line.fields));
		if (again.count != line.fields.count)
			abort();
		for (size_t i = 0; i < again.count; i++) {
			const char *reply =
			    arena_printf(a, "%s x\n", blahp_escape(a, again.items[i]));
			if (!string_equals(again.items[i], line.fields.items[i]) ||
			    fields_of_line(a, reply).count != 2)
				abort();
		}
	}
	arena_free(a);
	return 0;
}
