/* A table of any length in bounded memory: it is printed in pieces, under one row of headings. */
#pragma once

#include "cmd/command.h"

struct long_table {
	struct table table;
	size_t row_count;
	bool has_headings;
};

struct long_table long_table_open(const struct invocation *call, const struct column *columns);
/* As table_add. */
void long_table_add(struct long_table *t, json_t *row, json_t *for_people);
/* Prints the rest. A table with no rows prints nothing. */
void long_table_close(struct long_table *t);
