#include "cron/report/exports.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/json_text.h"
#include "base/metrics.h"
#include "base/units.h"

enum { REPORT_SCHEMA = 1, JSON_DIGITS = 15 };

enum metric {
	JOBS,
	EFFICIENCY,
	CORE_S,
	CPU_S,
	WASTED_HOURS,
	MEAN_WAIT_S,
	LONGEST_WAIT_S,
	METRIC_COUNT
};

static const struct {
	const char *name;
	const char *help;
} metrics[METRIC_COUNT] = {
	[JOBS] = { "jobs", "Jobs in the report." },
	[EFFICIENCY] = { "efficiency", "CPU time / (wall time x cores), weighted by core time." },
	[CORE_S] = { "core_seconds", "Wall time x cores." },
	[CPU_S] = { "cpu_seconds", "CPU time." },
	[WASTED_HOURS] = { "wasted_core_hours", "Core time that was taken and not used." },
	[MEAN_WAIT_S] = { "mean_wait_seconds", "Mean time from submission to start." },
	[LONGEST_WAIT_S] = { "max_wait_seconds", "Longest time from submission to start." },
};

/* NAN if unknown. */
static double measure(const struct tally *tally, enum metric metric)
{
	bool is_measured = tally_has_cpu(tally);
	const double values[METRIC_COUNT] = {
		[JOBS] = (double)tally->jobs,
		[EFFICIENCY] = tally_efficiency(tally),
		[CORE_S] = tally->core_s,
		[CPU_S] = is_measured ? tally->cpu_s : NAN,
		[WASTED_HOURS] = is_measured ? tally->wasted_core_s / HOUR_S : NAN,
		[MEAN_WAIT_S] = tally_mean_wait_s(tally),
		[LONGEST_WAIT_S] = tally->waiting_jobs ? tally->longest_wait_s : NAN,
	};
	return values[metric];
}

static json_t *with_metrics(json_t *object, const struct tally *tally)
{
	json_object_set_new(object, metrics[JOBS].name, json_integer(tally->jobs));
	for (int metric = JOBS + 1; metric < METRIC_COUNT; metric++) {
		double value = measure(tally, metric);
		json_object_set_new(
		    object, metrics[metric].name, isnan(value) ? json_null() : json_real(value));
	}
	return object;
}

static void set_name(struct arena *a, json_t *row, enum grouping by, const char *name)
{
	int64_t cores;
	json_object_set_new(row, grouping_names[by],
	    by == BY_CORES && parse_integer(name, &cores) ? json_integer(cores)
	                                                  : json_from_text(a, name));
}

static json_t *rows_as_json(struct arena *a, const struct summary *summary, enum grouping by)
{
	json_t *rows = json_array();
	FOR_EACH (row, &summary->rows[by]) {
		json_t *object = json_object();
		if (by != BY_COMBINATION)
			set_name(a, object, by, (*row)->name);
		for (size_t i = 0; by == BY_COMBINATION && i < summary->combination_count; i++)
			set_name(a, object, summary->combination[i], (*row)->parts[i]);
		json_array_append_new(rows, with_metrics(object, *row));
	}
	return rows;
}

static json_t *worst_as_json(struct arena *a, const struct worst_job *job)
{
	return json_pack("{s:o, s:o, s:o, s:o, s:I, s:f, s:f, s:f, s:f}", "id",
	    json_from_text(a, job->id), "name", json_from_text(a, job->name), "user",
	    json_from_text(a, job->user), "queue", json_from_text(a, job->queue), "cores",
	    (json_int_t)job->cores, "wall_seconds", job->wall_s, metrics[CPU_S].name,
	    job->sums.cpu_s, metrics[EFFICIENCY].name, measure(&job->sums, EFFICIENCY),
	    metrics[WASTED_HOURS].name, measure(&job->sums, WASTED_HOURS));
}

const char *report_as_json(struct arena *a, const struct summary *summary, unsigned groupings)
{
	json_t *report = with_metrics(json_pack("{s:i}", "schema", REPORT_SCHEMA), &summary->total);
	json_object_set_new(
	    report, "jobs_without_cpu_time", json_integer(summary->jobs_without_cpu));
	json_object_set_new(
	    report, "jobs_never_started", json_integer(summary->jobs_never_started));
	json_object_set_new(report, "bad_lines", json_integer(summary->bad_lines));
	for (int by = 0; by < GROUPING_COUNT; by++)
		if (groupings & 1U << by)
			json_object_set_new(report,
			    arena_printf(a, "by_%s", summary_grouping_name(summary, by)),
			    rows_as_json(a, summary, by));
	json_t *worst = json_array();
	for (size_t i = 0; i < summary->worst_count; i++)
		json_array_append_new(worst, worst_as_json(a, &summary->worst[i]));
	json_object_set_new(report, "worst_jobs", worst);
	return arena_printf(
	    a, "%s\n", json_to_text(a, report, JSON_COMPACT | JSON_REAL_PRECISION(JSON_DIGITS)));
}

/* A spreadsheet would take a cell that starts with = + - or @ for a formula, even in quotes. */
static const char *csv_cell(struct arena *a, const char *name)
{
	name = string_printable(a, name);
	if (strspn(name + strspn(name, " "), "=+-@"))
		name = arena_printf(a, "'%s", name);
	if (!strpbrk(name, ",;\""))
		return name;
	return arena_printf(a, "\"%s\"", string_replace(a, name, "\"", "\"\""));
}

static void add_csv_row(struct text *out, const char *by, const struct tally *tally)
{
	text_printf(out, "%s,%s", by, csv_cell(out->arena, tally->name));
	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		text_add_char(out, ',');
		if (!isnan(measure(tally, metric)))
			text_printf(out, "%.12g", measure(tally, metric));
	}
	text_add_char(out, '\n');
}

const char *report_as_csv(struct arena *a, const struct summary *summary, unsigned groupings)
{
	struct text out = { .arena = a };
	text_add(&out, "by,name");
	for (int metric = 0; metric < METRIC_COUNT; metric++)
		text_printf(&out, ",%s", metrics[metric].name);
	text_add_char(&out, '\n');
	add_csv_row(&out, "total", &summary->total);
	for (int by = 0; by < GROUPING_COUNT; by++)
		if (groupings & 1U << by)
			FOR_EACH (row, &summary->rows[by])
				add_csv_row(&out, summary_grouping_name(summary, by), *row);
	return text_string(&out);
}

/* A combination's name, such as vo_month, is those of its labels. */
static const char *labels_of(struct arena *a, const char *grouping, const struct tally *row)
{
	struct strings names = strings_split(a, grouping, "_");
	struct text labels = { .arena = a };
	for (size_t i = 0; i < names.count; i++)
		text_add_item(&labels, ",",
		    metrics_label(a, names.items[i], row->parts ? row->parts[i] : row->name));
	return labels.data;
}

/* Each grouping has families of its own, so that a sum over a family counts each job once. */
static void add_family(struct text *out, const char *prefix, enum metric metric, const char *label,
    const struct tallies *rows)
{
	struct arena *a = out->arena;
	const char *family = arena_printf(
	    a, "%s_%s%s%s", prefix, label ? label : "", label ? "_" : "", metrics[metric].name);
	metrics_add_gauge(out, family, metrics[metric].help);
	FOR_EACH (row, rows)
		if (!isnan(measure(*row, metric)))
			metrics_add_sample(out, family, label ? labels_of(a, label, *row) : NULL,
			    measure(*row, metric));
}

const char *report_as_prometheus(struct arena *a, const struct summary *summary, unsigned groupings)
{
	/* One collector may serve both reports, and refuses a series that comes twice. */
	const char *prefix = summary->is_of_running_jobs ? "cebatch_running" : "cebatch_report";
	struct text out = { .arena = a };
	struct tally total = summary->total;
	struct tallies totals = { &(struct tally *){ &total }, 1, 1 };
	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		add_family(&out, prefix, metric, NULL, &totals);
		for (int by = 0; by < GROUPING_COUNT; by++)
			if (groupings & 1U << by)
				add_family(&out, prefix, metric, summary_grouping_name(summary, by),
				    &summary->rows[by]);
	}
	text_printf(&out,
	    "# HELP %s_bad_lines Lines that were left out.\n"
	    "# TYPE %s_bad_lines gauge\n%s_bad_lines %" PRId64 "\n",
	    prefix, prefix, prefix, summary->bad_lines);
	return text_string(&out);
}
