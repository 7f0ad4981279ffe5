/*
 * Removes what a settled job no longer needs, since a site keeps a month of them. Where nothing but
 * the usual files is left, JOB_DIR/run becomes one file: the result, with lines for the others.
 * Being no directory, it also stops a second copy of the script, from any release.
 */
#pragma once

#include "store/record.h"

/* Only after its end is stored. A job whose result may yet come is not touched. */
void tidy_job(struct arena *a, const struct record *record);
