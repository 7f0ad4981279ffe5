#include "cron/report/timeline.h"

#include "base/reals.h"
#include "base/units.h"

/* About a second, and doubling it leads to exactly a day. */
#define NARROWEST_BIN_S (DAY_S / 65536.0)

#define FOR_EACH_LEVEL(width, level) \
	for (int width = 0; width < WIDTH_COUNT; width++) \
		for (int level = 0; level < LEVEL_COUNT; level++)

static int64_t bin_number(const struct timeline *timeline, double epoch_s)
{
	return (int64_t)(epoch_s / timeline->bin_s);
}

static void double_bins(struct timeline *timeline)
{
	struct timeline narrow = *timeline;
	*timeline = (struct timeline){ .bin_s = narrow.bin_s * 2,
		.first_epoch_s = narrow.first_epoch_s,
		.last_epoch_s = narrow.last_epoch_s };
	for (int64_t number = bin_number(&narrow, narrow.first_epoch_s);
	     number <= bin_number(&narrow, narrow.last_epoch_s); number++) {
		const struct timeline_bin *from = &narrow.bins[number % TIMELINE_BINS];
		struct timeline_bin *to = &timeline->bins[number / 2 % TIMELINE_BINS];
		double added_s = number % 2 ? 0 : narrow.bin_s;
		FOR_EACH_LEVEL(width, level)
		{
			double step = from->steps.of[width][level];
			to->steps.of[width][level] += step;
			to->areas.of[width][level] += from->areas.of[width][level] + step * added_s;
		}
	}
}

static void cover(struct timeline *timeline, double begin_epoch_s, double end_epoch_s)
{
	if (timeline->bin_s == 0) {
		timeline->bin_s = NARROWEST_BIN_S;
		timeline->first_epoch_s = timeline->last_epoch_s = begin_epoch_s;
	}
	if (begin_epoch_s >= timeline->first_epoch_s && end_epoch_s <= timeline->last_epoch_s)
		return;
	double first_epoch_s = smaller_real(timeline->first_epoch_s, begin_epoch_s);
	double last_epoch_s = larger_real(timeline->last_epoch_s, end_epoch_s);
	while (bin_number(timeline, last_epoch_s) - bin_number(timeline, first_epoch_s) >=
	    TIMELINE_BINS)
		double_bins(timeline);
	timeline->first_epoch_s = first_epoch_s;
	timeline->last_epoch_s = last_epoch_s;
}

static void add_step(struct timeline *timeline, double epoch_s, enum job_width width,
    const double heights[LEVEL_COUNT], double sign)
{
	int64_t number = bin_number(timeline, epoch_s);
	struct timeline_bin *bin = &timeline->bins[number % TIMELINE_BINS];
	double left_s = (double)(number + 1) * timeline->bin_s - epoch_s;
	for (int level = 0; level < LEVEL_COUNT; level++) {
		bin->steps.of[width][level] += sign * heights[level];
		bin->areas.of[width][level] += sign * heights[level] * left_s;
	}
}

void timeline_add(struct timeline *timeline, const struct usage *usage, int64_t since_epoch_s)
{
	double begin_epoch_s = (double)larger_of(usage->start_epoch_s, since_epoch_s);
	double end_epoch_s = (double)usage->start_epoch_s + usage->wall_s;
	if (end_epoch_s <= begin_epoch_s)
		return;
	const double heights[LEVEL_COUNT] = {
		[CORES_TAKEN] = (double)usage->cores,
		[CORES_MEASURED] = usage->has_cpu ? (double)usage->cores : 0,
		[CORES_BUSY] = usage->cpu_s / usage->wall_s,
	};
	enum job_width width = usage->cores > 1 ? MULTICORE : SINGLE_CORE;
	cover(timeline, begin_epoch_s, end_epoch_s);
	add_step(timeline, begin_epoch_s, width, heights, 1);
	add_step(timeline, end_epoch_s, width, heights, -1);
}

struct timeline_points timeline_points(struct arena *a, const struct timeline *timeline)
{
	struct timeline_points points = { 0 };
	struct levels before = { 0 };
	if (timeline->bin_s == 0)
		return points;
	for (int64_t number = bin_number(timeline, timeline->first_epoch_s);
	     (double)number * timeline->bin_s < timeline->last_epoch_s; number++) {
		const struct timeline_bin *bin = &timeline->bins[number % TIMELINE_BINS];
		struct timeline_point point = {
			.begin_epoch_s =
			    larger_real((double)number * timeline->bin_s, timeline->first_epoch_s),
			.end_epoch_s = smaller_real(
			    (double)(number + 1) * timeline->bin_s, timeline->last_epoch_s),
		};
		FOR_EACH_LEVEL(width, level)
		{
			double area =
			    before.of[width][level] * timeline->bin_s + bin->areas.of[width][level];
			point.mean.of[width][level] =
			    larger_real(area, 0) / (point.end_epoch_s - point.begin_epoch_s);
			before.of[width][level] += bin->steps.of[width][level];
		}
		VECTOR_PUSH(a, &points, point);
	}
	return points;
}
