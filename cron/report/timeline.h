/* Cores over time, in constant memory: the bins double in width as the period grows. */
#pragma once

#include "translators/cluster/usage.h"

enum { TIMELINE_BINS = 256 };

enum job_width { SINGLE_CORE, MULTICORE, WIDTH_COUNT };
enum level {
	CORES_TAKEN,
	CORES_MEASURED, /* by the jobs whose CPU time is known */
	CORES_BUSY,     /* a job's CPU time, spread evenly over its run */
	LEVEL_COUNT
};

struct levels {
	double of[WIDTH_COUNT][LEVEL_COUNT];
};

/* A job is two steps, so adding it costs the same however long it ran. All zero is empty. */
struct timeline {
	double bin_s;
	double first_epoch_s;
	double last_epoch_s;
	struct timeline_bin {
		struct levels steps;
		struct levels areas; /* under the steps, up to the end of the bin */
	} bins[TIMELINE_BINS];       /* a ring */
};

struct timeline_point {
	double begin_epoch_s;
	double end_epoch_s;
	struct levels mean;
};

struct timeline_points {
	VECTOR_OF(struct timeline_point);
};

/* Leaves out what came before `since_epoch_s`. */
void timeline_add(struct timeline *timeline, const struct usage *usage, int64_t since_epoch_s);
struct timeline_points timeline_points(struct arena *a, const struct timeline *timeline);
