/* Prints a command's results: as JSON, one object a line, or for people, as columns or sentences.
 */
#pragma once

#include <jansson.h>

#include "base/text.h"

struct column {
	const char *heading;
	const char *key; /* the member of a row that it shows */
	int min_width;
	bool is_right_aligned;
	const char *if_absent; /* stands for null and ""; the default is "-" */
};

/* Commands get one from command_table. Whatever it prints for people is made printable. */
struct table {
	struct arena *arena;
	const struct column *columns; /* ends with a row that has no heading; NULL for sentences */
	bool is_json;
	bool is_quiet;        /* no sentences */
	struct strings cells; /* row after row */
};

/*
 * Prints the row as JSON at once, or keeps its cells for table_print. `for_people` may be NULL; in
 * the columns, its members replace the row's. Both objects are released.
 */
void table_add(struct table *t, json_t *row, json_t *for_people);
/* The headings and the cells, aligned. */
const char *table_as_text(const struct table *t);
/* Prints that, unless the rows went out as JSON. */
void table_print(const struct table *t);

/* Prints one result at once: the row, which is released, or else the sentence as a line. */
void table_say(const struct table *t, json_t *row, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* For a result that takes people several lines. The row is released. */
void table_print_json(json_t *row);
