#include "base/json_path.h"

#include <string.h>

json_t *json_at(const json_t *value, const char *path)
{
	while (value && *path) {
		size_t length = strcspn(path, ".");
		value = json_object_getn(value, path, length);
		path += length + (path[length] == '.');
	}
	return (json_t *)value;
}

const char *json_text_at(const json_t *value, const char *path)
{
	const char *text = json_string_value(json_at(value, path));
	return text ? text : "";
}

double json_number_at(const json_t *value, const char *path)
{
	return json_number_value(json_at(value, path));
}
