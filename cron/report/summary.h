/* Sums over jobs. Its size depends on how many users and days there are, not on how many jobs. */
#pragma once

#include "base/name_set.h"
#include "cron/report/timeline.h"

enum grouping {
	BY_CORES,
	BY_USER,
	BY_GROUP,
	BY_QUEUE,
	BY_DAY,
	/* These are summed only if they are wanted. */
	BY_VO,
	BY_MONTH,
	BY_HOST,
	BY_COMBINATION,
	GROUPING_COUNT
};
extern const char *const grouping_names[BY_COMBINATION];

enum {
	EFFICIENCY_BANDS = 11, /* tenths, and one for all above 100% */
	WORST_JOB_COUNT = 10,
	LENGTH_BANDS = 32,
	ROW_CACHE_SIZE = 1024,
};

struct tally {
	const char *name;
	const char **parts; /* of a combination: its name in each grouping */
	int64_t jobs;
	double core_s;
	double measured_core_s; /* of the jobs whose CPU time is known */
	double cpu_s;
	double wasted_core_s; /* job by job, so that one above 100% hides no other's waste */
	int64_t waiting_jobs; /* those whose wait is known */
	double wait_s;
	double longest_wait_s;
	double band_core_s[EFFICIENCY_BANDS]; /* only by cores */
};

struct tallies {
	VECTOR_OF(struct tally *);
};

struct worst_job {
	char id[64];
	char name[64];
	const char *user;
	const char *queue;
	int64_t cores;
	double wall_s;
	struct tally sums;
};

struct summary {
	struct arena *arena;
	bool is_of_running_jobs;
	int64_t since_epoch_s; /* jobs count if they ended from then on, and before `until` */
	int64_t until_epoch_s;
	unsigned wanted; /* a bit for each grouping */
	enum grouping combination[BY_COMBINATION];
	size_t combination_count;

	struct tally total;
	struct tally by_width[WIDTH_COUNT];
	struct tallies rows[GROUPING_COUNT];
	struct name_set rows_by_name[GROUPING_COUNT];
	struct row_cache {
		int64_t key;
		struct tally *row;
	} cores_cache[ROW_CACHE_SIZE], day_cache[ROW_CACHE_SIZE];
	struct timeline timeline;
	struct worst_job worst[WORST_JOB_COUNT]; /* the most wasted core time first */
	size_t worst_count;

	int64_t first_end_epoch_s;
	int64_t last_end_epoch_s;
	int64_t jobs_without_cpu;
	int64_t jobs_never_started;
	int64_t bad_lines;

	/* Only for the page. */
	struct tallies vos;                    /* by falling core time */
	bool has_running_in_timeline;          /* so that it is whole up to now */
	double core_s_by_length[LENGTH_BANDS]; /* of jobs that ran for up to 2^n s */
	int64_t cores_by_width[WIDTH_COUNT];
	bool knows_waiting;
	int64_t waiting_jobs;
	int64_t waiting_cores;
};

struct summary *summary_new(struct arena *a);
/* False if the record is implausible; it is then left out. */
bool summary_add(struct summary *summary, const struct usage *usage);
/* After the last job: cores and days in rising order, the rest by falling core time. */
void summary_sort(struct summary *summary);

/* As grouping_names, and "vo_month" or the like for the combination. */
const char *summary_grouping_name(const struct summary *summary, enum grouping by);
/* From then on the timeline lacks much, since jobs that still ran at its end are not in it. */
double summary_whole_until_epoch_s(const struct summary *summary);

/* False if jobs took cores and none of them has a CPU time on record. */
bool tally_has_cpu(const struct tally *tally);
/* These are NAN where there is nothing to divide by. */
double tally_efficiency(const struct tally *tally);
double tally_mean_wait_s(const struct tally *tally);
