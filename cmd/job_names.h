/* Finds the job that each operand stands for: an id, a number, a key or a gateway's id. */
#pragma once

#include "cmd/selection.h"

struct named_job {
	size_t position; /* among the operands */
	struct holder holder;
	const char *key; /* NULL where the operand is an id, and is looked up as one */
	const char *id;  /* may be NULL if there is a key */
};

struct named_jobs {
	VECTOR_OF(struct named_job);
};

/*
 * One job for each name, or else USAGE with the candidates. With `may_miss`, a name that no record
 * has is left out instead.
 */
enum outcome job_names_resolve(const struct invocation *call, const struct selection *selection,
    bool may_miss, struct named_jobs *jobs);
