/* Whether a job can start: the best of its fits, and the scheduler's own word. No I/O. */
#pragma once

#include "translators/cluster/request.h"

struct judgement {
	enum verdict verdict;
	bool is_undecided; /* nothing that was judged stops the job for good, but `doubts` might */
	const struct queue_fit *best; /* the one with the best verdict, then the fewest causes */
	const struct cause *wait;     /* of a job that must wait: the cause that says until when */
	struct {
		VECTOR_OF(const struct queue_fit *);
	} others; /* only where the job cannot start now, and without causes that were told before
	           */
	struct strings doubts;
	const char *comment; /* what the scheduler says; may be NULL */
};

/* Without an assessor, any job fits. */
struct judgement judgement_of(struct arena *a, const struct snapshot *snapshot,
    const struct batch_request *request, assessor *assess);
