/* The report for a terminal. */
#include "base/units.h"
#include "cron/report/figures.h"
#include "cron/report/formats.h"

enum { MAX_COLUMNS = 8 };

static int characters_in(const char *text)
{
	int count = 0;
	for (; *text; text++)
		count += (*text & 0xc0) != 0x80;
	return count;
}

/* `cells` holds row after row. The first `text_columns` are set to the left, the others right. */
static void add_table(
    struct text *out, const struct strings *cells, size_t columns, size_t text_columns)
{
	int widths[MAX_COLUMNS] = { 0 };
	FOR_EACH (cell, cells) {
		int *width = &widths[(size_t)(cell - cells->items) % columns];
		*cell = string_printable(out->arena, string_as_utf8(out->arena, *cell));
		*width = (int)larger_of(*width, characters_in(*cell));
	}
	text_add_char(out, '\n');
	FOR_EACH (cell, cells) {
		size_t column = (size_t)(cell - cells->items) % columns;
		int padding = widths[column] - characters_in(*cell);
		if (column < text_columns)
			text_printf(out, "%s%*s", *cell, padding, "");
		else
			text_printf(out, "%*s%s", padding, "", *cell);
		text_add(out, column == columns - 1 ? "\n" : "  ");
	}
}

static void add_grouping(struct text *out, const struct summary *summary, enum grouping by)
{
	struct arena *a = out->arena;
	struct strings cells = { 0 };
	strings_add(a, &cells, grouping_names[by]);
	for (size_t i = 0; i < TALLY_COLUMNS; i++)
		strings_add(a, &cells, tally_headings[i]);
	FOR_EACH (row, &summary->rows[by]) {
		strings_add(a, &cells, (*row)->name);
		figure_tally_cells(a, *row, &cells);
	}
	strings_add(a, &cells, summary->total.name);
	figure_tally_cells(a, &summary->total, &cells);
	add_table(out, &cells, 1 + TALLY_COLUMNS, 1);
}

static void add_worst_jobs(struct text *out, const struct summary *summary)
{
	struct strings cells = { 0 };
	for (size_t i = 0; i < WORST_COLUMNS; i++)
		strings_add(out->arena, &cells, worst_headings[i]);
	for (size_t i = 0; i < summary->worst_count; i++)
		figure_worst_cells(out->arena, &summary->worst[i], &cells);
	text_add(out, "\nThe jobs that wasted most:");
	add_table(out, &cells, WORST_COLUMNS, WORST_TEXT_COLUMNS);
}

const char *report_as_table(struct arena *a, const struct summary *summary, unsigned groupings)
{
	struct text out = { .arena = a };
	text_printf(&out, "%s.\n", figure_period(a, summary));
	for (int by = 0; by < GROUPING_COUNT && summary->total.jobs; by++)
		if (groupings & 1U << by)
			add_grouping(&out, summary, by);
	if (summary->worst_count)
		add_worst_jobs(&out, summary);
	struct strings omissions = figure_omissions(a, summary);
	if (omissions.count)
		text_printf(&out, "\n%s\n", strings_join(a, &omissions, "\n"));
	return text_string(&out);
}
