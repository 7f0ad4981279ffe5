#include "base/table.h"

#include <stdio.h>

#include "base/json_text.h"
#include "base/units.h"

enum { COLUMN_GAP = 2 };

void table_print_json(json_t *row)
{
	struct arena *a = arena_new();
	puts(json_to_text(a, row, JSON_COMPACT | JSON_REAL_PRECISION(12)));
	arena_free(a);
}

static const char *cell_of(struct arena *a, const struct column *column, const json_t *value)
{
	if (json_is_integer(value))
		return format_integer(a, json_integer_value(value));
	if (json_is_real(value))
		return arena_printf(a, "%.10g", json_real_value(value));
	if (json_string_length(value))
		return arena_strdup(a, json_string_value(value));
	return column->if_absent ? column->if_absent : "-";
}

void table_add(struct table *t, json_t *row, json_t *for_people)
{
	if (t->is_json) {
		json_decref(for_people);
		table_print_json(row);
		return;
	}
	json_object_update_new(row, for_people);
	for (const struct column *column = t->columns; column->heading; column++)
		strings_add(t->arena, &t->cells,
		    cell_of(t->arena, column, json_object_get(row, column->key)));
	json_decref(row);
}

static int characters_in(const char *text)
{
	int count = 0;
	for (; *text; text++)
		count += (*text & 0xc0) != 0x80;
	return count;
}

/* Blanks are added only before a cell that has text, so that no line ends with them. */
static void add_line(
    struct text *out, const struct column *columns, const int *widths, const char **cells)
{
	int blanks = 0;
	for (size_t i = 0; columns[i].heading; i++) {
		int padding = widths[i] - characters_in(cells[i]);
		blanks += columns[i].is_right_aligned ? padding : 0;
		if (*cells[i]) {
			text_printf(out, "%*s%s", blanks, "", cells[i]);
			blanks = 0;
		}
		blanks += COLUMN_GAP + (columns[i].is_right_aligned ? 0 : padding);
	}
	text_add_char(out, '\n');
}

const char *table_as_text(const struct table *t)
{
	struct arena *a = t->arena;
	struct strings cells = { 0 };
	for (const struct column *column = t->columns; column->heading; column++)
		strings_add(a, &cells, column->heading);
	size_t column_count = cells.count;
	FOR_EACH (cell, &t->cells)
		strings_add(a, &cells, string_printable(a, *cell));

	int *widths = arena_alloc(a, column_count * sizeof *widths);
	for (size_t i = 0; i < column_count; i++) {
		widths[i] = t->columns[i].min_width;
		for (size_t at = i; at < cells.count; at += column_count)
			widths[i] = (int)larger_of(widths[i], characters_in(cells.items[at]));
	}
	struct text out = { .arena = a };
	for (size_t at = 0; at < cells.count; at += column_count)
		add_line(&out, t->columns, widths, cells.items + at);
	return text_string(&out);
}

void table_print(const struct table *t)
{
	if (!t->is_json)
		fputs(table_as_text(t), stdout);
}

void table_say(const struct table *t, json_t *row, const char *format, ...)
{
	if (t->is_json) {
		table_print_json(row);
		return;
	}
	json_decref(row);
	va_list arguments;
	va_start(arguments, format);
	if (!t->is_quiet)
		puts(string_printable(t->arena, arena_vprintf(t->arena, format, arguments)));
	va_end(arguments);
}
