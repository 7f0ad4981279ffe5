/* What one run of a job used, whichever scheduler says so. */
#pragma once

#include "base/text.h"

/* The strings may die with the line that they came from. An unknown name is "". */
struct usage {
	const char *id;
	const char *task; /* of a Grid Engine array, or NULL */
	const char *name;
	const char *user;
	const char *group;
	const char *queue;
	const char *vo; /* only the history knows these two; elsewhere they are NULL */
	const char *host;
	int64_t cores;
	int64_t queued_epoch_s; /* 0 if unknown */
	int64_t start_epoch_s;  /* 0 for a job that never started */
	int64_t end_epoch_s;
	double wall_s;
	double cpu_s;
	bool has_cpu;
};

/* False for figures that no job can have, so that one damaged record cannot swamp the sums. */
bool usage_is_plausible(const struct usage *usage);

/* Digits with an optional fraction. These two are strict, and quick enough for every line. */
bool usage_parse_number(const char *text, double *value);
bool usage_parse_count(const char *text, int64_t *value);

/* Local time in strptime's `format`. */
bool usage_parse_time(const char *text, const char *format, int64_t *epoch_s);
#define ISO_TIME "%Y-%m-%dT%H:%M:%S"

/* Adds up PBS's exec_host: "a/1+a/0", "a/0-3,6" or "a/0*8". 0 if it is none of them. */
int64_t usage_count_pbs_cores(const char *exec_host);
