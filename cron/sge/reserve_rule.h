/* Puts a Grid Engine request through the site's rules, as submit does with a JDL job. */
#pragma once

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
