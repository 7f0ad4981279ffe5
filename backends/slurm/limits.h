/* Who may use a partition or a reservation, and the limits of associations and each QOS. No I/O. */
#pragma once

#include "backends/backend.h"

/* What a job in one partition is charged to. Any part is NULL where it is not known. */
struct slurm_charge {
	struct assessment *assessment;
	struct queue_fit *fit;
	const struct config *partition;
	const char *account;
	const struct config *association;
	const struct config *qos;
};

/* Adds a cause if the owner may not use that account, QOS or partition. */
struct slurm_charge slurm_charge_of(
    struct assessment *s, struct queue_fit *fit, const struct config *partition);
bool slurm_qos_has_flag(const struct slurm_charge *charge, const char *flag);
/* The wall time that the limits give to a job that has none; 0 for any. */
int64_t slurm_most_wall_s(const struct slurm_charge *charge);
/* `totals` has the job's "cpu", "mem" in MiB, "node" and "gres/NAME". */
void slurm_check_limits(const struct slurm_charge *charge, const struct config *totals);
/* Keeps the job inside the reservation that it names, and out of the others. */
void slurm_check_reservations(const struct slurm_charge *charge);
