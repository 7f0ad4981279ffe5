#include "cron/report/plots.h"

#include <math.h>
#include <time.h>

#include "base/reals.h"
#include "base/units.h"
#include "cron/report/figures.h"

enum { PLOT_WIDTH = 1000, PLOT_HEIGHT = 230, LEFT = 56, RIGHT = 976, TOP = 10, BOTTOM = 204 };
enum { MAX_TIME_TICKS = 9, MAX_VALUE_TICKS = 6 };

/* Less than this is what rounding leaves of jobs that have ended. */
#define FEWEST_CORES 1e-4
#define HIGHEST_EFFICIENCY 2.0

static const char *const width_classes[WIDTH_COUNT] = { "single", "multi" };

struct frame {
	double begin_epoch_s;
	double end_epoch_s;
	double top_value;
};

static double x_of(const struct frame *frame, double epoch_s)
{
	return LEFT +
	    (RIGHT - LEFT) * (epoch_s - frame->begin_epoch_s) /
	    (frame->end_epoch_s - frame->begin_epoch_s);
}

static double y_of(const struct frame *frame, double value)
{
	return BOTTOM - (BOTTOM - TOP) * smaller_real(value / frame->top_value, 1);
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double highest)
{
	double least = larger_real(highest / MAX_VALUE_TICKS, 1);
	double power = 1;
	while (10 * power <= least && isfinite(power))
		power *= 10;
	if (least <= 2 * power)
		return least <= power ? power : 2 * power;
	return least <= 5 * power ? 5 * power : 10 * power;
}

static void add_time_axis(struct text *out, const struct frame *frame)
{
	static const int steps_s[] = { 1, 5, 15, MINUTE_S, 5 * MINUTE_S, 15 * MINUTE_S, HOUR_S,
		3 * HOUR_S, 6 * HOUR_S, 12 * HOUR_S, DAY_S };
	double span_s = frame->end_epoch_s - frame->begin_epoch_s;
	int64_t step_s = (int64_t)round_up(span_s / MAX_TIME_TICKS / DAY_S) * DAY_S;
	for (size_t i = COUNT_OF(steps_s); i-- && span_s / steps_s[i] <= MAX_TIME_TICKS;)
		step_s = steps_s[i];
	const char *format = step_s < MINUTE_S ? "%T" : "%e %b %R";
	if (step_s >= DAY_S)
		format = span_s > 300 * DAY_S ? "%e %b %Y" : "%e %b";

	struct tm local;
	time_t begin_epoch_s = (time_t)round_up(frame->begin_epoch_s);
	int64_t offset_s = localtime_r(&begin_epoch_s, &local)->tm_gmtoff;
	int64_t unit_s = smaller_of(step_s, DAY_S);
	/* A day's name is taken at noon, so that a change of the clocks cannot shift it. */
	double naming_s = step_s >= DAY_S ? DAY_S / 2.0 : 0;
	for (int64_t tick = divide_up(begin_epoch_s + offset_s, unit_s) * unit_s - offset_s;
	     (double)tick <= frame->end_epoch_s; tick += step_s) {
		double x = x_of(frame, (double)tick);
		text_printf(out,
		    "<path class=\"axis\" d=\"M%.1f %dv5\"/><text class=\"middle\" x=\"%.1f\" "
		    "y=\"%d\">%s</text>\n",
		    x, BOTTOM, x, BOTTOM + 20,
		    figure_time(out->arena, (double)tick + naming_s, format));
	}
}

static struct frame open_plot(struct text *out, const char *label,
    const struct timeline_points *points, double highest, const char *unit)
{
	double step = round_step(highest);
	int step_count = (int)larger_real(round_up(highest / step), 1);
	struct frame frame = { points->items[0].begin_epoch_s,
		points->items[points->count - 1].end_epoch_s, step * step_count };
	text_printf(out, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n", PLOT_WIDTH,
	    PLOT_HEIGHT, label);
	for (int i = 0; i <= step_count; i++) {
		double y = y_of(&frame, i * step);
		text_printf(out,
		    "<path class=\"%s\" d=\"M%d %.1fH%d\"/><text class=\"end\" x=\"%d\" "
		    "y=\"%.1f\">%s%s</text>\n",
		    i ? "grid" : "axis", LEFT, y, RIGHT, LEFT - 8, y + 4,
		    figure_count(out->arena, i * step), unit);
	}
	add_time_axis(out, &frame);
	return frame;
}

static double efficiency_at(const struct timeline_point *point, enum job_width width)
{
	const double *mean = point->mean.of[width];
	return mean[CORES_MEASURED] > FEWEST_CORES ? mean[CORES_BUSY] / mean[CORES_MEASURED] : NAN;
}

/* Invisible columns whose titles give the figures under the pointer. */
static void close_plot(
    struct text *out, const struct frame *frame, const struct timeline_points *points)
{
	struct arena *a = out->arena;
	FOR_EACH (point, points) {
		double x = x_of(frame, point->begin_epoch_s);
		text_printf(out,
		    "<rect class=\"probe\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" "
		    "height=\"%d\"><title>%s",
		    x, TOP, x_of(frame, point->end_epoch_s) - x, BOTTOM - TOP,
		    figure_time(a, point->begin_epoch_s, "%F %R"));
		for (int width = 0; width < WIDTH_COUNT; width++)
			text_printf(out, "\n%s: %s cores, %s", width ? "multicore" : "single-core",
			    figure_count(a, point->mean.of[width][CORES_TAKEN]),
			    figure_percent(a, efficiency_at(point, width)));
		text_add(out, "</title></rect>\n");
	}
	text_add(out, "</svg>\n");
}

void plot_efficiency(struct text *out, const struct timeline_points *points)
{
	double highest = 1;
	FOR_EACH (point, points)
		for (int width = 0; width < WIDTH_COUNT; width++)
			highest = larger_real(highest, efficiency_at(point, width));
	struct frame frame = open_plot(out, "Efficiency over time", points,
	    100 * smaller_real(highest, HIGHEST_EFFICIENCY), "%");
	for (int width = 0; width < WIDTH_COUNT; width++) {
		bool is_drawing = false;
		text_printf(out, "<path class=\"line %s\" d=\"", width_classes[width]);
		FOR_EACH (point, points) {
			double efficiency = efficiency_at(point, width);
			/* The h0 makes a lone point show as a dot. */
			if (!isnan(efficiency))
				text_printf(out, is_drawing ? "L%.1f %.1f" : "M%.1f %.1fh0",
				    x_of(&frame, (point->begin_epoch_s + point->end_epoch_s) / 2),
				    y_of(&frame, 100 * efficiency));
			is_drawing = !isnan(efficiency);
		}
		text_add(out, "\"/>\n");
	}
	close_plot(out, &frame, points);
}

static double cores_up_to(const struct timeline_point *point, enum job_width width)
{
	return point->mean.of[SINGLE_CORE][CORES_TAKEN] +
	    (width == MULTICORE ? point->mean.of[MULTICORE][CORES_TAKEN] : 0);
}

void plot_cores_in_use(
    struct text *out, const struct timeline_points *points, double whole_until_epoch_s)
{
	double highest = 0;
	FOR_EACH (point, points)
		highest = larger_real(highest, cores_up_to(point, MULTICORE));
	struct frame frame = open_plot(out, "Cores in use", points, highest - FEWEST_CORES, "");
	/* Stacked: the lower area is painted over the sum. */
	for (int width = MULTICORE; width >= SINGLE_CORE; width--) {
		text_printf(
		    out, "<path class=\"area %s\" d=\"M%d %d", width_classes[width], LEFT, BOTTOM);
		FOR_EACH (point, points)
			if (point->begin_epoch_s < whole_until_epoch_s)
				text_printf(out, "V%.1fH%.1f",
				    y_of(&frame, cores_up_to(point, width)),
				    x_of(&frame,
				        smaller_real(point->end_epoch_s, whole_until_epoch_s)));
		text_printf(out, "V%dZ\"/>\n", BOTTOM);
	}
	double x = x_of(&frame, whole_until_epoch_s);
	if (whole_until_epoch_s < frame.end_epoch_s)
		text_printf(out,
		    "<rect class=\"unknown\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"/>"
		    "<text class=\"middle\" transform=\"translate(%.1f %d)rotate(-90)\">jobs have "
		    "yet to end</text>\n",
		    x, TOP, RIGHT - x, BOTTOM - TOP, larger_real((x + RIGHT) / 2 + 4, x + 12),
		    (TOP + BOTTOM) / 2);
	close_plot(out, &frame, points);
}

void plot_vos(struct text *out, const struct tallies *vos, const struct strings *names)
{
	enum { MAX_BARS = 15, ROW_HEIGHT = 26, BAR_HEIGHT = 18, BAR_LEFT = 200, LONGEST = 600 };
	struct arena *a = out->arena;
	int count = (int)smaller_of((int64_t)vos->count, MAX_BARS);
	text_printf(out,
	    "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"Core-hours by VO\">\n",
	    PLOT_WIDTH, count * ROW_HEIGHT);
	for (int i = 0; i < count; i++) {
		const struct tally *vo = vos->items[i];
		double taken = LONGEST * vo->core_s / vos->items[0]->core_s;
		double busy = smaller_real(LONGEST * vo->cpu_s / vos->items[0]->core_s, taken);
		int top = i * ROW_HEIGHT + (ROW_HEIGHT - BAR_HEIGHT) / 2;
		int baseline = top + BAR_HEIGHT - 5;
		text_printf(out, "<text class=\"end\" x=\"%d\" y=\"%d\">%s</text>", BAR_LEFT - 8,
		    baseline, names->items[i]);
		for (int is_busy = 0; is_busy <= 1; is_busy++)
			text_printf(out,
			    "<rect class=\"area single%s\" x=\"%d\" y=\"%d\" width=\"%.1f\" "
			    "height=\"%d\"/>",
			    is_busy ? "" : " idle", BAR_LEFT, top, is_busy ? busy : taken,
			    BAR_HEIGHT);
		text_printf(out, "<text x=\"%.1f\" y=\"%d\">%s h, efficiency %s</text>\n",
		    BAR_LEFT + taken + 8, baseline, figure_hours(a, vo->core_s),
		    figure_percent(a, tally_efficiency(vo)));
	}
	text_add(out, "</svg>\n");
}

void plot_distribution(struct text *out, const struct tally *row)
{
	enum { MARGIN = 10, BAND_WIDTH = 20, BASE = 84, TALLEST = 78 };
	double max_core_s = 0;
	for (int band = 0; band < EFFICIENCY_BANDS; band++)
		max_core_s = larger_real(max_core_s, row->band_core_s[band]);
	text_add(out,
	    "<svg viewBox=\"0 0 240 104\" role=\"img\" aria-label=\"Core time by efficiency\">\n");
	for (int band = 0; band < EFFICIENCY_BANDS; band++) {
		bool is_above_full = band == EFFICIENCY_BANDS - 1;
		double height = TALLEST * row->band_core_s[band] / max_core_s;
		const char *class = width_classes[!string_equals(row->name, "1")];
		text_printf(out,
		    "<rect class=\"area %s\" x=\"%d\" y=\"%.1f\" width=\"%d\" height=\"%.1f\">"
		    "<title>%s: %s of the core time</title></rect>\n",
		    is_above_full ? "over" : class, MARGIN + band * BAND_WIDTH + 1, BASE - height,
		    BAND_WIDTH - 2, height,
		    is_above_full
		        ? "above 100%"
		        : arena_printf(out->arena, "%d to %d%%", band * 10, band * 10 + 10),
		    figure_percent(out->arena, row->band_core_s[band] / row->measured_core_s));
	}
	text_printf(out, "<path class=\"axis\" d=\"M%d %dh%d\"/>\n", MARGIN, BASE,
	    EFFICIENCY_BANDS * BAND_WIDTH);
	text_printf(out, "<path class=\"mean\" d=\"M%.1f 0V%d\"/>\n",
	    MARGIN + BAND_WIDTH * smaller_real(10 * tally_efficiency(row), EFFICIENCY_BANDS), BASE);
	for (int band = 0; band < EFFICIENCY_BANDS; band += 5)
		text_printf(out, "<text class=\"middle\" x=\"%d\" y=\"%d\">%d%%</text>\n",
		    MARGIN + band * BAND_WIDTH, BASE + 16, band * 10);
	text_add(out, "</svg>\n");
}
