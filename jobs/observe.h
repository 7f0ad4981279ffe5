/* How jobs stand, by their records or else by fresh evidence. */
#pragma once

#include "jobs/evidence.h"

struct job_status {
	struct record *record;          /* set by the caller */
	bool wants_node_states;         /* the same; it costs the scheduler one more question */
	struct listing_cache *listings; /* the same; NULL wherever a job may be given an order */

	struct task_status whole;
	struct task_statuses tasks; /* one even for a job that is no array */
	struct evidence *evidence;  /* NULL if the record alone told how the job stands */
	bool has_failed_query;      /* so `unknown` says nothing about the job */
	bool may_still_run;         /* so its files must stay where they are */
	bool has_news;              /* the record now says more than the stored one */
};

struct job_list {
	VECTOR_OF(struct job_status);
};

/* Fills in the statuses, asking each scheduler as seldom as it can. It changes nothing outside. */
void jobs_observe(struct arena *a, const struct site *site, struct job_status *jobs, size_t count);
/* Adds the tasks' hosts to the record's. Returns whether any is new. */
bool job_note_hosts(struct arena *a, const struct job_status *job);
