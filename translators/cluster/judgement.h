/* Whether a job can start: the best of its fits. No I/O. */
#pragma once

#include "translators/cluster/request.h"

struct judgement {
	enum verdict verdict;
	const struct queue_fit *best; /* the one with the best verdict, then the fewest causes */
	struct {
		VECTOR_OF(const struct queue_fit *);
	} others; /* only where the job cannot start now, and without repeats of the best */
	struct strings doubts;
};

/* Without an assessor, any job fits. */
struct judgement judgement_of(struct arena *a, const struct snapshot *snapshot,
    const struct batch_request *request, assessor *assess);
