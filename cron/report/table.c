#include "cron/report/table.h"

#include "base/table.h"
#include "cron/report/figures.h"

/* `cells` starts with the headings. The first `text_columns` are set to the left, the others right.
 */
static void add_table(
    struct text *out, const struct strings *cells, size_t column_count, size_t text_columns)
{
	struct column *columns = arena_alloc(out->arena, (column_count + 1) * sizeof *columns);
	for (size_t i = 0; i < column_count; i++)
		columns[i] = (struct column){ .heading = cells->items[i],
			.is_right_aligned = i >= text_columns };
	struct table table = { .arena = out->arena,
		.columns = columns,
		.cells = {
		    .items = cells->items + column_count, .count = cells->count - column_count } };
	text_printf(out, "\n%s", table_as_text(&table));
}

static void add_grouping(struct text *out, const struct summary *summary, enum grouping by)
{
	struct arena *a = out->arena;
	struct strings cells = { 0 };
	strings_add(a, &cells, summary_grouping_name(summary, by));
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
