#include "base/json_text.h"

#include <stdlib.h>

json_t *json_from_text(struct arena *a, const char *text)
{
	return text ? json_string_nocheck(string_as_utf8(a, text)) : json_null();
}

const char *json_to_text(struct arena *a, json_t *value, size_t flags)
{
	char *dumped = json_dumps(value, flags);
	if (!dumped)
		out_of_memory();
	const char *text = arena_strdup(a, dumped);
	free(dumped);
	json_decref(value);
	return text;
}

json_t *json_from_strings(struct arena *a, const struct strings *strings)
{
	json_t *array = json_array();
	FOR_EACH (string, strings)
		json_array_append_new(array, json_from_text(a, *string));
	return array;
}
