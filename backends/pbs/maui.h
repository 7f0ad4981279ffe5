/* Maui's own commands. Torque shows every job that Maui does not start as Q, with no reason. */
#pragma once

#include "backends/backend.h"

bool maui_schedules(const struct site *site);
/* Looks for the command in pbs.bin_dir, then on PATH, then where Maui installs it. */
struct child_result maui_run(struct arena *a, const struct site *site, const char *const *argv);

enum maui_list { MAUI_ACTIVE, MAUI_IDLE, MAUI_BLOCKED };

struct maui_job {
	const char *number; /* with its task, as in "7[2]" */
	const char *owner;
	const char *state; /* such as Idle, Deferred or BatchHold */
	int64_t cores;
	enum maui_list list;
};

/* The idle ones are in the order of their priority. */
struct maui_jobs {
	VECTOR_OF(struct maui_job);
};

/* From showq, which anyone may run. Returns NULL, or the words of a failure. */
const char *maui_list_jobs(struct arena *a, const struct site *site, struct maui_jobs *jobs);

/* A reservation on one node. */
struct maui_booking {
	const char *host;
	const char *name; /* a job's number, or such as "maint.0" */
	bool is_for_a_job;
	int64_t tasks;
	int64_t start_epoch_s;
	int64_t end_epoch_s; /* 0 for never */
};

struct maui_bookings {
	VECTOR_OF(struct maui_booking);
};

/* From showres -n, without those of running jobs. Returns NULL, or the words of a failure. */
const char *maui_list_bookings(
    struct arena *a, const struct site *site, struct maui_bookings *bookings);
/* From showres: for each waiting job that has a reservation, when that starts in epoch seconds. */
const char *maui_list_planned(struct arena *a, const struct site *site, struct config *starts);

/* What checkjob says of a job. Only its owner and Maui's admins may ask. */
struct maui_account {
	const char *failure;
	const char
	    *hold_reason;    /* such as NoResources; NULL if Maui has no hold of its own on it */
	const char *message; /* what more it says of that; may be NULL */
	const char
	    *violation; /* "violates active HARD MAXJOB limit of 1 for user bob ..."; or NULL */
	const char *conclusion; /* "job cannot run in partition ..."; or NULL */
	const char *features;   /* the node properties that it needs, as in "[a][b]"; or NULL */
	bool can_run;           /* free nodes fit it, and it would delay no reservation */
};

struct maui_account maui_check_job(struct arena *a, const struct site *site, const char *number);
