#include "cron/report/page.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "base/reals.h"
#include "cron/report/figures.h"
#include "cron/report/plots.h"

extern const char embedded_cron_report_page_css[];

enum { OPEN_TABLE_MAX_ROWS = 20, TABLE_MAX_ROWS = 1000, MAX_DISTRIBUTIONS = 48 };
#define POOR_EFFICIENCY 0.5

#define LEGEND \
	"<span class=\"key single\">single-core</span><span class=\"key multi\">multicore</span>"

static const char *escaped(struct arena *a, const char *text)
{
	static const char *const configs[][2] = { { "&", "&amp;" }, { "<", "&lt;" },
		{ ">", "&gt;" }, { "\"", "&quot;" }, { "'", "&#39;" } };
	text = string_printable(a, text);
	for (size_t i = 0; i < COUNT_OF(configs); i++)
		if (strstr(text, configs[i][0]))
			text = string_replace(a, text, configs[i][0], configs[i][1]);
	return text;
}

static void add_card(struct text *out, const char *label, const char *value, const char *detail)
{
	text_printf(
	    out, "<div><dt>%s</dt><dd>%s<small>%s</small></dd></div>\n", label, value, detail);
}

static void add_present(struct text *out, const struct summary *summary)
{
	struct arena *a = out->arena;
	double single = (double)summary->cores_by_width[SINGLE_CORE];
	double multi = (double)summary->cores_by_width[MULTICORE];
	text_add(out, "<dl class=\"cards present\">\n");
	add_card(out, "Cores in use", figure_count(a, single + multi),
	    arena_printf(a, "single-core %s<br/>multicore %s", figure_count(a, single),
	        figure_count(a, multi)));
	add_card(out, "Waiting jobs",
	    figure_count(a, summary->knows_waiting ? (double)summary->waiting_jobs : NAN),
	    summary->knows_waiting ? arena_printf(a, "held ones included<br/>cores asked for: %s",
	                                 figure_count(a, (double)summary->waiting_cores))
	                           : "the scheduler did not say");
	text_add(out, "</dl>\n");
}

static void add_cards(struct text *out, const struct summary *summary)
{
	struct arena *a = out->arena;
	const struct tally *total = &summary->total;
	const struct tally *single = &summary->by_width[SINGLE_CORE];
	const struct tally *multi = &summary->by_width[MULTICORE];
	text_add(out, "<dl class=\"cards\">\n");
	add_card(out, "Efficiency", figure_percent(a, tally_efficiency(total)),
	    arena_printf(a, "single-core %s<br/>multicore %s",
	        figure_percent(a, tally_efficiency(single)),
	        figure_percent(a, tally_efficiency(multi))));
	add_card(out, "Core-hours", figure_hours(a, total->core_s),
	    arena_printf(a, "jobs: %s<br/>multicore jobs: %s", figure_count(a, (double)total->jobs),
	        figure_count(a, (double)multi->jobs)));
	add_card(out, "Wasted core-hours",
	    figure_hours(a, total->measured_core_s > 0 ? total->wasted_core_s : NAN),
	    "taken by a job and left idle");
	add_card(out, "Mean wait", figure_span(a, tally_mean_wait_s(total)),
	    arena_printf(a, "single-core %s<br/>multicore %s",
	        figure_span(a, tally_mean_wait_s(single)),
	        figure_span(a, tally_mean_wait_s(multi))));
	text_add(out, "</dl>\n");
}

static void open_section(struct text *out, const char *heading, const char *aside)
{
	text_printf(out, "<section><header><h2>%s</h2><p>%s</p></header>\n", heading, aside);
}

static void add_time_plots(struct text *out, const struct summary *summary)
{
	struct timeline_points points = timeline_points(out->arena, &summary->timeline);
	/* The past of the jobs that still run is not the past of the cluster. */
	if (!points.count || summary->is_of_running_jobs)
		return;
	if (summary->total.measured_core_s > 0) {
		open_section(out, "Efficiency over time", LEGEND);
		text_add(out, "<div class=\"wide plot\">");
		plot_efficiency(out, &points);
		text_add(out, "</div></section>\n");
	}
	open_section(out, "Cores in use", LEGEND);
	text_add(out, "<div class=\"wide plot\">");
	plot_cores_in_use(out, &points, summary_whole_until_epoch_s(summary));
	text_add(out, "</div></section>\n");
}

static void add_vos(struct text *out, const struct tallies *vos)
{
	struct strings names = { 0 };
	if (!vos->count || vos->items[0]->core_s <= 0)
		return;
	FOR_EACH (vo, vos)
		strings_add(out->arena, &names,
		    escaped(out->arena, string_excerpt(out->arena, (*vo)->name)));
	open_section(out, "Core-hours by VO",
	    "of the jobs that came through cebatch; the dark part is CPU time");
	text_add(out, "<div class=\"wide\">");
	plot_vos(out, vos, &names);
	text_add(out, "</div></section>\n");
}

static void add_distributions(struct text *out, const struct summary *summary)
{
	struct arena *a = out->arena;
	const struct tallies *rows = &summary->rows[BY_CORES];
	if (summary->total.measured_core_s <= 0)
		return;
	bool are_many = rows->count > MAX_DISTRIBUTIONS;
	double least_core_s = are_many ? summary->total.measured_core_s / 200 : 0;
	open_section(out, "Efficiency for each core count",
	    are_many
	        ? "core time by efficiency, for counts with over 0.5% of it; the line is the mean"
	        : "core time by efficiency; the line is the mean");
	text_add(out, "<div class=\"panels\">\n");
	FOR_EACH (row, rows) {
		if ((*row)->measured_core_s <= least_core_s)
			continue;
		text_printf(out,
		    "<figure><figcaption><b>%s core%s</b> %s<small>%s "
		    "core-hours</small></figcaption>\n",
		    escaped(a, (*row)->name), string_equals((*row)->name, "1") ? "" : "s",
		    figure_percent(a, tally_efficiency(*row)),
		    figure_hours(a, (*row)->measured_core_s));
		plot_distribution(out, *row);
		text_add(out, "</figure>\n");
	}
	text_add(out, "</div></section>\n");
}

static void open_table(struct text *out, const char *first_heading, const char *const *headings,
    size_t count, size_t text_columns)
{
	text_add(out, "<div class=\"wide\"><table><thead><tr>");
	if (first_heading)
		text_printf(out, "<th class=\"text\">%s</th>", first_heading);
	for (size_t i = 0; i < count; i++)
		text_printf(
		    out, "<th%s>%s</th>", i < text_columns ? " class=\"text\"" : "", headings[i]);
	text_add(out, "</tr></thead><tbody>\n");
}

static void add_row(struct text *out, const struct strings *cells, size_t text_columns,
    size_t efficiency_column, double efficiency)
{
	text_add(out, "<tr>");
	for (size_t i = 0; i < cells->count; i++) {
		text_printf(out, "<td%s>%s", i < text_columns ? " class=\"text\"" : "",
		    escaped(out->arena, cells->items[i]));
		if (i == efficiency_column && !isnan(efficiency))
			text_printf(out,
			    "<span class=\"bar%s\"><i style=\"width:%.0f%%\"></i></span>",
			    efficiency < POOR_EFFICIENCY ? " poor" : "",
			    100 * smaller_real(efficiency, 1));
		text_add(out, "</td>");
	}
	text_add(out, "</tr>\n");
}

static void add_worst_jobs(struct text *out, const struct summary *summary)
{
	if (!summary->worst_count)
		return;
	open_section(out, "The jobs that wasted most", "");
	open_table(out, NULL, worst_headings, WORST_COLUMNS, WORST_TEXT_COLUMNS);
	for (size_t i = 0; i < summary->worst_count; i++) {
		struct strings cells = { 0 };
		figure_worst_cells(out->arena, &summary->worst[i], &cells);
		add_row(out, &cells, WORST_TEXT_COLUMNS, WORST_COLUMNS - 2,
		    tally_efficiency(&summary->worst[i].sums));
	}
	text_add(out, "</tbody></table></div></section>\n");
}

static void add_grouping(struct text *out, const struct summary *summary, enum grouping by)
{
	const struct tallies *rows = &summary->rows[by];
	size_t shown = rows->count < TABLE_MAX_ROWS ? rows->count : TABLE_MAX_ROWS;
	size_t first = by == BY_DAY ? rows->count - shown : 0;
	text_printf(out, "<section><details%s><summary><h2>By %s</h2>",
	    rows->count <= OPEN_TABLE_MAX_ROWS ? " open=\"\"" : "",
	    summary_grouping_name(summary, by));
	if (shown < rows->count)
		text_printf(out, " %zu of %zu rows", shown, rows->count);
	text_add(out, "</summary>\n");
	open_table(out, summary_grouping_name(summary, by), tally_headings, TALLY_COLUMNS, 0);
	for (size_t i = first; i < first + shown; i++) {
		struct strings cells = { 0 };
		strings_add(out->arena, &cells, rows->items[i]->name);
		figure_tally_cells(out->arena, rows->items[i], &cells);
		add_row(out, &cells, 1, 1 + EFFICIENCY_COLUMN, tally_efficiency(rows->items[i]));
	}
	text_add(out, "</tbody></table></div></details></section>\n");
}

const char *report_as_page(
    struct arena *a, const struct summary *summary, unsigned groupings, const char *title)
{
	struct text out = { .arena = a };
	struct strings omissions = figure_omissions(a, summary);
	text_printf(&out,
	    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"/>\n"
	    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
	    "<meta name=\"generator\" content=\"cebatch " CEBATCH_VERSION "\"/>\n"
	    "<title>%s</title>\n<style>\n%s</style></head>\n<body><main>\n"
	    "<h1>%s</h1>\n<p class=\"period\">%s</p>\n",
	    escaped(a, title), embedded_cron_report_page_css, escaped(a, title),
	    escaped(a, figure_period(a, summary)));
	if (summary->is_of_running_jobs)
		add_present(&out, summary);
	if (summary->total.jobs) {
		add_cards(&out, summary);
		add_time_plots(&out, summary);
		add_vos(&out, &summary->vos);
		add_distributions(&out, summary);
		add_worst_jobs(&out, summary);
		for (int by = 0; by < GROUPING_COUNT; by++)
			if (groupings & 1U << by)
				add_grouping(&out, summary, by);
	}
	text_printf(&out,
	    "<footer><p>Efficiency is CPU time / (wall time × cores), weighted by core time. "
	    "%s%s</p><p>Written by cebatch on %s.</p>"
	    "</footer>\n</main></body></html>\n",
	    summary->is_of_running_jobs ? "" : "A job counts in the figures once it has ended. ",
	    strings_join(a, &omissions, " "), figure_time(a, (double)time(NULL), "%F at %R %Z"));
	return text_string(&out);
}
