#include "cmd/job_counts.h"

#include <stdlib.h>

#include "base/units.h"

/* A job can claim any VO, and each would become a series of metrics. */
enum { MAX_VOS = 1000, VO_MAX_BYTES = 128 };

void job_counts_add(struct job_counts *counts, const struct entry *entry)
{
	struct arena *a = counts->by_vo.arena;
	const char *vo = entry->vo ? entry->vo : "";
	if (!name_set_get(&counts->by_vo, vo) &&
	    (counts->count >= MAX_VOS || strlen(vo) > VO_MAX_BYTES))
		vo = "(others)";
	struct vo_count *count = name_set_get(&counts->by_vo, vo);
	if (!count) {
		count = ARENA_NEW(a, struct vo_count);
		count->vo = arena_strdup(a, vo);
		name_set_put(&counts->by_vo, count->vo, count);
		VECTOR_PUSH(a, counts, count);
	}
	count->jobs[entry_state(entry)]++;
	count->cores[entry_state(entry)] += larger_of(entry->cores, 0);
}

static int compare_vos(const void *left, const void *right)
{
	return strcmp(
	    (*(struct vo_count *const *)left)->vo, (*(struct vo_count *const *)right)->vo);
}

void job_counts_sort(struct job_counts *counts)
{
	if (counts->count)
		qsort(counts->items, counts->count, sizeof(struct vo_count *), compare_vos);
}
