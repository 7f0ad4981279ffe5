/* Reads a server's JSON by dotted paths such as "agent_id.value". What is absent is harmless. */
#pragma once

#include <jansson.h>

/* Borrowed; NULL if it is absent. The empty path is the value itself. */
json_t *json_at(const json_t *value, const char *path);
/* Borrowed; "" unless it is a string. */
const char *json_text_at(const json_t *value, const char *path);
/* 0 unless it is a number. */
double json_number_at(const json_t *value, const char *path);

/* Declares `item` as each element in turn; anything but an array has none. */
#define JSON_FOR_EACH(item, array) \
	for (struct { \
		     json_t *all; \
		     size_t next; \
	     } item##_walk = { (array), 0 }; \
	     item##_walk.all; item##_walk.all = NULL) \
		for (json_t * item; (item = json_array_get(item##_walk.all, item##_walk.next++));)
