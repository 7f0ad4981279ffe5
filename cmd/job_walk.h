/*
 * Takes a command through the selected jobs: account by account, as that account, and in batches,
 * so that memory does not grow with their number.
 */
#pragma once

#include "cmd/job_names.h"
#include "jobs/visit.h"

struct job_batch {
	struct invocation call; /* with an arena that ends with the batch, and the account's site */
	struct visit *visit;
	struct job_list jobs;
	size_t *positions; /* of each job among the operands, if there are any */
	void *context;
};

struct job_walk {
	struct selection selection;
	const struct named_jobs *named; /* if the caller has resolved the names itself */
	bool wants_node_states;
	bool needs_no_statuses;
	bool gives_orders; /* so each batch asks the scheduler anew */

	/* These run as the account, and may print. `finish` is optional and gets no jobs. */
	enum outcome (*work)(struct job_batch *batch);
	enum outcome (*finish)(struct job_batch *batch);
	/* As in struct visitor. */
	void (*take)(void *context, const struct holder *holder, json_t *row);
	bool (*commit)(void *context);
	void *context;
};

enum outcome job_walk_run(const struct invocation *call, const struct job_walk *walk);

/* A `work` that sends each job's entry, and reports those whose state could not be learnt. */
enum outcome job_batch_send_entries(struct job_batch *batch);
/* OK, or the reported reason why the job's state is unknown. Repeats are not reported. */
enum outcome job_report_failure(
    const struct invocation *call, const struct job_status *job, enum outcome so_far);
