/* How many jobs each VO has in each state. */
#pragma once

#include "base/name_set.h"
#include "jobs/entry.h"

enum { STATE_COUNT = STATE_CANCELLED + 1 };

struct vo_count {
	const char *vo; /* "" for jobs that have none */
	int64_t jobs[STATE_COUNT];
	int64_t cores[STATE_COUNT];
};

/* Start with `struct job_counts counts = { .by_vo.arena = a };`. */
struct job_counts {
	struct name_set by_vo;
	VECTOR_OF(struct vo_count *);
};

void job_counts_add(struct job_counts *counts, const struct entry *entry);
void job_counts_sort(struct job_counts *counts);
