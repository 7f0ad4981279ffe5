#include "cron/report/summary.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/reals.h"
#include "base/units.h"

enum {
	MAX_ROWS = 50000,
	ROW_NAME_MAX_BYTES = 128,
	QUARTER_HOUR_S = 900, /* every time zone's days begin at one */
};

const char *const grouping_names[BY_COMBINATION] = { "cores", "user", "group", "queue", "day", "vo",
	"month", "host" };

const char *summary_grouping_name(const struct summary *summary, enum grouping by)
{
	struct text name = { .arena = summary->arena };
	for (size_t i = 0; by == BY_COMBINATION && i < summary->combination_count; i++)
		text_add_item(&name, "_", grouping_names[summary->combination[i]]);
	return by == BY_COMBINATION ? text_string(&name) : grouping_names[by];
}

struct summary *summary_new(struct arena *a)
{
	struct summary *summary = ARENA_NEW(a, struct summary);
	summary->arena = a;
	summary->total.name = "total";
	summary->until_epoch_s = INT64_MAX;
	summary->first_end_epoch_s = INT64_MAX;
	for (int by = 0; by < GROUPING_COUNT; by++)
		summary->rows_by_name[by].arena = a;
	return summary;
}

static struct tally *row_named(struct summary *summary, enum grouping by, const char *name)
{
	struct name_set *rows = &summary->rows_by_name[by];
	name = name && *name ? name : "(unknown)";
	struct tally *row = name_set_get(rows, name);
	if (!row &&
	    (rows->name_count >= MAX_ROWS ||
	        strlen(name) > ROW_NAME_MAX_BYTES * (by == BY_COMBINATION ? BY_COMBINATION : 1))) {
		name = "(others)";
		row = name_set_get(rows, name);
	}
	if (!row) {
		row = ARENA_NEW(summary->arena, struct tally);
		row->name = arena_strdup(summary->arena, name);
		name_set_put(rows, row->name, row);
		VECTOR_PUSH(summary->arena, &summary->rows[by], row);
	}
	return row;
}

static struct tally *row_of_cores(struct summary *summary, int64_t cores)
{
	struct row_cache *cached = &summary->cores_cache[cores % ROW_CACHE_SIZE];
	if (!cached->row || cached->key != cores) {
		char name[32];
		snprintf(name, sizeof name, "%lld", (long long)cores);
		*cached = (struct row_cache){ cores, row_named(summary, BY_CORES, name) };
	}
	return cached->row;
}

static struct tally *row_of_day(struct summary *summary, int64_t epoch_s)
{
	int64_t quarter = epoch_s / QUARTER_HOUR_S;
	struct row_cache *cached = &summary->day_cache[quarter % ROW_CACHE_SIZE];
	if (!cached->row || cached->key != quarter) {
		char name[32];
		struct tm local;
		strftime(name, sizeof name, "%F", localtime_r(&(time_t){ epoch_s }, &local));
		*cached = (struct row_cache){ quarter, row_named(summary, BY_DAY, name) };
	}
	return cached->row;
}

static struct tally tally_of_job(const struct usage *usage)
{
	bool has_wait = usage->queued_epoch_s > 0;
	double wait_s =
	    has_wait ? (double)larger_of(usage->start_epoch_s - usage->queued_epoch_s, 0) : 0;
	double core_s = usage->wall_s * (double)usage->cores;
	return (struct tally){
		.jobs = 1,
		.core_s = core_s,
		.measured_core_s = usage->has_cpu ? core_s : 0,
		.cpu_s = usage->cpu_s,
		.wasted_core_s =
		    usage->has_cpu && core_s > usage->cpu_s ? core_s - usage->cpu_s : 0,
		.waiting_jobs = has_wait,
		.wait_s = wait_s,
		.longest_wait_s = wait_s,
	};
}

static struct tally *add_to(struct tally *row, const struct tally *job)
{
	row->jobs += job->jobs;
	row->core_s += job->core_s;
	row->measured_core_s += job->measured_core_s;
	row->cpu_s += job->cpu_s;
	row->wasted_core_s += job->wasted_core_s;
	row->waiting_jobs += job->waiting_jobs;
	row->wait_s += job->wait_s;
	if (job->longest_wait_s > row->longest_wait_s)
		row->longest_wait_s = job->longest_wait_s;
	return row;
}

static void add_to_band(struct tally *row, const struct tally *job)
{
	enum { TOP_TENTH = EFFICIENCY_BANDS - 2 };
	if (job->measured_core_s <= 0)
		return;
	double tenths = 10 * job->cpu_s / job->measured_core_s;
	int band = tenths > 10 ? TOP_TENTH + 1 : (int)smaller_of((int64_t)tenths, TOP_TENTH);
	row->band_core_s[band] += job->measured_core_s;
}

static void rank(struct summary *summary, const struct usage *usage, const struct tally *job)
{
	size_t place = summary->worst_count;
	while (place && job->wasted_core_s > summary->worst[place - 1].sums.wasted_core_s)
		place--;
	if (place == WORST_JOB_COUNT || job->wasted_core_s <= 0)
		return;

	summary->worst_count += summary->worst_count < WORST_JOB_COUNT;
	struct worst_job *entry = &summary->worst[place];
	memmove(entry + 1, entry, (summary->worst_count - 1 - place) * sizeof *entry);
	*entry = (struct worst_job){
		.user = row_named(summary, BY_USER, usage->user)->name,
		.queue = row_named(summary, BY_QUEUE, usage->queue)->name,
		.cores = usage->cores,
		.wall_s = usage->wall_s,
		.sums = *job,
	};
	snprintf(entry->id, sizeof entry->id, "%s%s%s", usage->id, usage->task ? "." : "",
	    usage->task ? usage->task : "");
	snprintf(entry->name, sizeof entry->name, "%s", usage->name);
}

static struct tally *row_of_combination(struct summary *summary, struct tally *const *rows)
{
	char name[BY_COMBINATION * (ROW_NAME_MAX_BYTES + sizeof " / ")];
	char *end = name;
	*end = '\0';
	for (size_t i = 0; i < summary->combination_count; i++)
		end = stpcpy(stpcpy(end, i ? " / " : ""), rows[summary->combination[i]]->name);
	struct tally *row = row_named(summary, BY_COMBINATION, name);
	if (!row->parts) {
		row->parts =
		    arena_alloc(summary->arena, summary->combination_count * sizeof *row->parts);
		for (size_t i = 0; i < summary->combination_count; i++)
			row->parts[i] = string_equals(row->name, name)
			    ? rows[summary->combination[i]]->name
			    : row->name;
	}
	return row;
}

static void add_to_rows(struct summary *summary, const struct usage *usage, const struct tally *job)
{
	struct tally *rows[GROUPING_COUNT] = {
		[BY_CORES] = row_of_cores(summary, usage->cores),
		[BY_USER] = row_named(summary, BY_USER, usage->user),
		[BY_GROUP] = row_named(summary, BY_GROUP, usage->group),
		[BY_QUEUE] = row_named(summary, BY_QUEUE, usage->queue),
		[BY_DAY] = row_of_day(summary, usage->end_epoch_s),
	};
	if (summary->wanted >> BY_VO) {
		char month[sizeof "YYYY-MM"];
		snprintf(month, sizeof month, "%.7s", rows[BY_DAY]->name);
		rows[BY_VO] = row_named(summary, BY_VO, usage->vo);
		rows[BY_MONTH] = row_named(summary, BY_MONTH, month);
		rows[BY_HOST] = row_named(summary, BY_HOST, usage->host);
		rows[BY_COMBINATION] =
		    summary->combination_count ? row_of_combination(summary, rows) : NULL;
	}
	for (int by = 0; by < GROUPING_COUNT && rows[by]; by++)
		add_to(rows[by], job);
	add_to_band(rows[BY_CORES], job);
}

static void note_length(struct summary *summary, const struct usage *usage, const struct tally *job)
{
	int band = 0;
	while (band < LENGTH_BANDS - 1 && (double)(INT64_C(1) << band) < usage->wall_s)
		band++;
	summary->core_s_by_length[band] += job->core_s;
}

/* Nine tenths of the core time is in jobs that are shorter than the doubtful part. */
double summary_whole_until_epoch_s(const struct summary *summary)
{
	const struct timeline *timeline = &summary->timeline;
	double core_s = summary->core_s_by_length[0];
	int band = 0;
	if (summary->has_running_in_timeline)
		return timeline->last_epoch_s;
	while (band < LENGTH_BANDS - 1 && core_s < 0.9 * summary->total.core_s)
		core_s += summary->core_s_by_length[++band];
	return timeline->last_epoch_s -
	    smaller_real((double)(INT64_C(1) << band),
	        (timeline->last_epoch_s - timeline->first_epoch_s) / 2);
}

bool summary_add(struct summary *summary, const struct usage *usage)
{
	if (usage->start_epoch_s && !usage_is_plausible(usage))
		return false;
	int64_t when_epoch_s = usage->end_epoch_s ? usage->end_epoch_s : usage->queued_epoch_s;
	if (when_epoch_s < summary->since_epoch_s || when_epoch_s >= summary->until_epoch_s)
		return true;
	if (!usage->start_epoch_s) {
		summary->jobs_never_started++;
		return true;
	}

	struct tally job = tally_of_job(usage);
	add_to(&summary->total, &job);
	add_to(&summary->by_width[usage->cores > 1 ? MULTICORE : SINGLE_CORE], &job);
	summary->cores_by_width[usage->cores > 1 ? MULTICORE : SINGLE_CORE] += usage->cores;
	add_to_rows(summary, usage, &job);
	note_length(summary, usage, &job);
	timeline_add(&summary->timeline, usage, summary->since_epoch_s);
	rank(summary, usage, &job);
	summary->jobs_without_cpu += !usage->has_cpu;
	summary->first_end_epoch_s = smaller_of(summary->first_end_epoch_s, usage->end_epoch_s);
	summary->last_end_epoch_s = larger_of(summary->last_end_epoch_s, usage->end_epoch_s);
	return true;
}

static int compare_names(const void *left, const void *right)
{
	return strverscmp(
	    (*(struct tally *const *)left)->name, (*(struct tally *const *)right)->name);
}

static int compare_core_times(const void *left, const void *right)
{
	double more_s =
	    (*(struct tally *const *)left)->core_s - (*(struct tally *const *)right)->core_s;
	if (more_s == 0)
		return compare_names(left, right);
	return more_s > 0 ? -1 : 1;
}

void summary_sort(struct summary *summary)
{
	for (int by = 0; by < GROUPING_COUNT; by++)
		if (summary->rows[by].count)
			qsort(summary->rows[by].items, summary->rows[by].count,
			    sizeof(struct tally *),
			    by == BY_CORES || by == BY_DAY || by == BY_MONTH || by == BY_COMBINATION
			        ? compare_names
			        : compare_core_times);
}

bool tally_has_cpu(const struct tally *tally)
{
	return tally->measured_core_s > 0 || tally->cpu_s > 0 || tally->core_s == 0;
}

double tally_efficiency(const struct tally *tally)
{
	return tally->measured_core_s > 0 ? tally->cpu_s / tally->measured_core_s : NAN;
}

double tally_mean_wait_s(const struct tally *tally)
{
	return tally->waiting_jobs ? tally->wait_s / (double)tally->waiting_jobs : NAN;
}
