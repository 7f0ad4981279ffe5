/* Reservations for Grid Engine jobs that cebatch did not submit. */
#pragma once

#include <stdio.h>

#include "cron/run.h"

/* A job as Grid Engine shows it. Names and resources may be absent. */
struct sge_request {
	int64_t slots;
	const char *name;
	const char *queue;
	int64_t wall_s;
	int64_t ram_mib;  /* as requested: see sge.ram_per */
	int64_t vmem_mib; /* for each slot */
	int64_t gpus;     /* as requested: see sge.gpu_per */
	bool is_exclusive;
};

/* Takes note of one `-l name=value`. */
void sge_request_add(
    struct sge_request *request, const struct site *site, const char *name, const char *value);
/* Whether `submit` would give such a job -R y. */
bool sge_request_needs_reservation(const struct sge_request *request, const struct site *site);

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

/* Speaks the protocol of jsv(1) until QUIT or the end of input. */
void jsv_serve(const struct site *site, bool is_dry_run, FILE *in, FILE *out);
