/*
 * Whether a job that a scheduler shows is the one that a record means. The number does not tell:
 * after a crash, a wipe or a wrap-around, schedulers give numbers out again.
 */
#pragma once

#include "backends/common/listing.h"
#include "store/record.h"

/* How far the clocks of the submit host, the master and the spool may differ. */
enum { CLOCK_SKEW_S = 2 };

enum job_match {
	MATCH_SAME,
	MATCH_UNSURE, /* nothing differs, but too little is shown */
	MATCH_LATER,  /* another job, which got the number after ours */
	MATCH_OTHER,
};

/* By its tag, or else by its owner, name and time of submission. */
enum job_match job_match(const struct record *record, const struct listed_job *job);
/* False if the list names no owner, or the store is NULL. */
bool listed_job_is_anothers(const struct listed_job *job, const struct store *store);
