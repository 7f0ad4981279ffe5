#include "cmd/long_table.h"

enum { PIECE_ROWS = 10000 };

struct long_table long_table_open(const struct invocation *call, const struct column *columns)
{
	struct long_table t = { .table = command_table(call, columns) };
	t.table.arena = arena_new();
	return t;
}

void long_table_close(struct long_table *t)
{
	if (t->table.cells.count) {
		const char *text = table_as_text(&t->table);
		fputs(t->has_headings ? strchr(text, '\n') + 1 : text, stdout);
		t->has_headings = true;
	}
	arena_free(t->table.arena);
	t->table.cells = (struct strings){ 0 };
}

void long_table_add(struct long_table *t, json_t *row, json_t *for_people)
{
	table_add(&t->table, row, for_people);
	if (++t->row_count % PIECE_ROWS == 0) {
		long_table_close(t);
		t->table.arena = arena_new();
	}
}
