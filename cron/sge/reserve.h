/* Reservations for Grid Engine jobs that cebatch did not submit. */
#pragma once

#include "cron/run.h"

struct waiting_job {
	const char *id;
	const char *user;
	int64_t slots;
	double priority;
	enum { FLAG_UNSEEN, FLAG_OFF, FLAG_ON } reservation;
	const char *result; /* NULL unless the job was considered for a new reservation */
};

struct waiting_jobs {
	VECTOR_OF(struct waiting_job);
};

/* Fills `jobs` with those that should have a reservation, the highest priority first. */
enum outcome reserve_run(const struct cron_run *run, struct waiting_jobs *jobs);
