/* All that can be learnt of a job: from its spool, the scheduler's queue and its accounting. */
#pragma once

#include "backends/common/listing_cache.h"
#include "store/result.h"

struct task_evidence {
	struct result result;
	const struct task_report *report; /* NULL where the scheduler has no word */
	bool has_started;
	bool had_started; /* before the scheduler was asked */
	bool runs_in_second_copy;
	bool was_requeued; /* though it may run only once */
	bool is_on_dead_node;
	const char *start_words; /* set if a node took it up, but its wrapper never started */
	bool is_cancelled;       /* by us, before it had ended */
};

struct evidence {
	struct record *record;
	const struct backend *backend;
	bool wants_node_states;
	struct listing_cache *listings; /* NULL asks the scheduler itself */

	bool is_answered;        /* by `listings` */
	bool has_unlisted_start; /* so its host is as the node calls itself, not as the scheduler
	                            does */
	struct task_evidence *tasks;
	struct status_query query;
	struct record
	    *second_copy; /* of the job in the scheduler, that claimed tasks; seldom set */
	struct status_query second_query;
	const char *spool_failure; /* so what the spool lacks may yet be there */
};

struct evidence_list {
	VECTOR_OF(struct evidence *);
};

/* Fills in all but the first four members, asking each scheduler as seldom as it can. */
void evidence_gather(struct arena *a, const struct site *site, const struct evidence_list *list);

/* Takes over what `record` says of a cancelling. */
void evidence_note_cancelling(struct evidence *e, const struct record *record);

static inline bool task_is_in_queue(const struct task_evidence *task)
{
	return task->report && !job_state_is_final(task->report->status.state);
}

/* Whether the wrapper's result says all, whatever the scheduler may add. */
bool evidence_is_conclusive(const struct evidence *e, int64_t task);
