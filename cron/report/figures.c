#include "cron/report/figures.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "base/units.h"

const char *const tally_headings[TALLY_COLUMNS] = { "jobs", "core-hours", "CPU hours", "efficiency",
	"wasted core-hours", "mean wait", "longest wait" };
const char *const worst_headings[WORST_COLUMNS] = { "job", "name", "user", "queue", "cores",
	"wall time", "efficiency", "wasted core-hours" };

const char *figure_count(struct arena *a, double count)
{
	const char *digits = arena_printf(a, "%.0f", count);
	struct text grouped = { .arena = a };
	for (size_t left = strlen(digits); left; left--) {
		text_add_char(&grouped, *digits++);
		if (left > 1 && left % 3 == 1)
			text_add_char(&grouped, ',');
	}
	return text_string(&grouped);
}

const char *figure_hours(struct arena *a, double duration_s)
{
	double hours = duration_s / HOUR_S;
	if (isnan(hours))
		return "-";
	return hours < 100 ? arena_printf(a, "%.*f", hours < 1 ? 2 : 1, hours)
	                   : figure_count(a, hours);
}

const char *figure_percent(struct arena *a, double fraction)
{
	return isnan(fraction) ? "-" : arena_printf(a, "%.1f%%", fraction * 100);
}

const char *figure_span(struct arena *a, double duration_s)
{
	if (isnan(duration_s))
		return "-";
	if (duration_s < 2 * MINUTE_S)
		return arena_printf(a, "%.0f s", duration_s);
	if (duration_s < 2 * HOUR_S)
		return arena_printf(a, "%.0f min", duration_s / MINUTE_S);
	if (duration_s < 2 * DAY_S)
		return arena_printf(a, "%.1f h", duration_s / HOUR_S);
	return arena_printf(a, "%.1f d", duration_s / DAY_S);
}

const char *figure_time(struct arena *a, double epoch_s, const char *format)
{
	char text[64] = "";
	struct tm local;
	strftime(text, sizeof text, format, localtime_r(&(time_t){ (time_t)epoch_s }, &local));
	return arena_strdup(a, text);
}

const char *figure_period(struct arena *a, const struct summary *summary)
{
	if (!summary->total.jobs)
		return summary->is_of_running_jobs ? "No job is running"
		                                   : "No job ended in this period";
	const char *end = figure_time(a, (double)summary->last_end_epoch_s, "%F %R %Z");
	if (summary->is_of_running_jobs)
		return arena_printf(a, "Jobs running at %s", end);
	return arena_printf(a, "Jobs that ended from %s to %s",
	    figure_time(a, (double)summary->first_end_epoch_s, "%F %R"), end);
}

struct strings figure_omissions(struct arena *a, const struct summary *summary)
{
	const struct {
		int64_t count;
		const char *what;
	} kinds[] = {
		{ summary->jobs_without_cpu,
		    "Jobs with no CPU time on record, left out of efficiency" },
		{ summary->jobs_never_started, "Jobs that never started, left out" },
		{ summary->bad_lines, "Bad lines, left out" },
	};
	struct strings sentences = { 0 };
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (kinds[i].count)
			strings_add(a, &sentences,
			    arena_printf(a, "%s: %s.", kinds[i].what,
			        figure_count(a, (double)kinds[i].count)));
	return sentences;
}

void figure_tally_cells(struct arena *a, const struct tally *tally, struct strings *cells)
{
	bool is_measured = tally_has_cpu(tally);
	strings_add(a, cells, figure_count(a, (double)tally->jobs));
	strings_add(a, cells, figure_hours(a, tally->core_s));
	strings_add(a, cells, figure_hours(a, is_measured ? tally->cpu_s : NAN));
	strings_add(a, cells, figure_percent(a, tally_efficiency(tally)));
	strings_add(a, cells, figure_hours(a, is_measured ? tally->wasted_core_s : NAN));
	strings_add(a, cells, figure_span(a, tally_mean_wait_s(tally)));
	strings_add(a, cells, figure_span(a, tally->waiting_jobs ? tally->longest_wait_s : NAN));
}

void figure_worst_cells(struct arena *a, const struct worst_job *job, struct strings *cells)
{
	strings_add(a, cells, job->id);
	strings_add(a, cells, job->name);
	strings_add(a, cells, job->user);
	strings_add(a, cells, job->queue);
	strings_add(a, cells, format_integer(a, job->cores));
	strings_add(a, cells, figure_span(a, job->wall_s));
	strings_add(a, cells, figure_percent(a, tally_efficiency(&job->sums)));
	strings_add(a, cells, figure_hours(a, job->sums.wasted_core_s));
}
