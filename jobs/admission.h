/* Bans and drains. They are read for every submission, so a change acts at once. */
#pragma once

#include "backends/backend.h"
#include "store/admin_dir.h"

#define EVERY_QUEUE "*"

extern const struct admin_file bans_file;
extern const struct admin_file drains_file;

/* What a ban can name: a field of its line, and an option of `ban`. Ends with NULL. */
extern const char *const ban_kinds[];
/* The field of the entry that says who is banned. */
const struct pair *ban_target(const struct pairs *entry);

struct drain {
	const char *queue; /* or EVERY_QUEUE */
	int64_t from_epoch_s;
	int64_t until_epoch_s; /* INT64_MAX if it has no end */
	const char *reason;    /* may be NULL */
};

struct drain drain_of(const struct pairs *entry);
/* "the queue long is closed from ... until ...: new disks" */
const char *drain_in_words(struct arena *a, const struct drain *drain);

/* OK, REFUSED, or TRY_LATER if the file cannot be read. What a job only claims counts too. */
enum outcome admission_check_bans(
    struct arena *a, const struct site *site, const struct job *job, struct diags *d);
/* OK or TRY_LATER. `queue` is NULL where the scheduler chooses. */
enum outcome admission_check_drains(
    struct arena *a, const struct plan *plan, const char *queue, struct diags *d);
