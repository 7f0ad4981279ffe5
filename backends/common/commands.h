/* What the back ends that drive command-line tools have in common. */
#pragma once

#include "backends/backend.h"
#include "base/child.h"
#include "base/name_set.h"

/* Tells the wrapper that cebatch, and not a person, submitted it. qsub passes MAIL on unasked. */
#define SUBMITTER_SETTING "MAIL=cebatch"

/* Words by which a failed command shows what happened. Lists end with NULL. */
struct failure_signs {
	const char *const *not_reached; /* or busy: nothing happened, and later it may work */
	const char *const *cut_off;     /* the request may have arrived */
};

bool child_said_any(const struct child_result *result, const char *const *signs);

/* Judges a qsub or sbatch, and takes the job's id from the last line that starts with a number. */
enum outcome outcome_of_submission(struct arena *a, const struct child_result *result,
    const struct failure_signs *signs, struct record *record, struct diags *d);

/* Gives the script to that qsub or sbatch, which holds the job's lock for as long as it lives. */
enum outcome submit_with(struct arena *a, struct child command, const struct failure_signs *signs,
    const struct submit_call *submit_call, struct diags *d);

/* The argv of `program` with each job's number. */
const char *const *argv_with_numbers(
    struct arena *a, const char *const *program, const struct records *records);
/* Judges a qdel, qhold or the like. */
enum outcome outcome_of_control(
    const struct child_result *result, const struct failure_signs *signs, struct diags *d);

/* The `find` of a back end that has `list_jobs`. A tag that ends with - matches all that start so.
 */
enum search find_by_tag(struct arena *a, const struct site *site, struct record *record,
    struct name_set *tag_lists, struct diags *d);

/* For read_job: NO_INPUT if the command said `unknown_sign`, else TRY_LATER. */
enum outcome report_unread_job(const struct child_result *result, const char *unknown_sign,
    const char *native_id, struct diags *d);

/* The digits that a scheduler's id starts with: "303" of "303[1].ce01". */
const char *leading_number(struct arena *a, const char *id);
const char *text_before(struct arena *a, const char *text, const char *separators);
const char *own_user_name(struct arena *a);
