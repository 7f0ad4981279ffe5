/* How an operation ended. The values are the program's exit statuses. */
#pragma once

enum outcome {
	OUTCOME_OK = 0,
	OUTCOME_JOB_FAILED = 1,
	OUTCOME_USAGE = 64,
	OUTCOME_REFUSED = 65, /* the job is wrong, or was refused for good */
	OUTCOME_NO_INPUT = 66,
	OUTCOME_NOT_INSTALLED = 72, /* a module cannot be loaded */
	OUTCOME_CANNOT_WRITE = 74,  /* results could not be written where they were wanted */
	OUTCOME_TRY_LATER = 75,     /* nothing was submitted or changed */
	OUTCOME_UNKNOWN = 76,       /* it may or may not have happened */
	OUTCOME_BAD_SITE = 78,
};

/* The first failure of several operations decides. */
static inline enum outcome outcome_combine(enum outcome earlier, enum outcome later)
{
	return earlier == OUTCOME_OK ? later : earlier;
}
