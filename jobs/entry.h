/* A job in one flat row: what selectors test, `status` prints and the history keeps. */
#pragma once

#include <jansson.h>

#include "jobs/observe.h"

/* For a number. An unknown text is NULL. */
enum { NOT_KNOWN = -1 };

#define ENTRY_TYPE_TEXT const char *
#define ENTRY_TYPE_NUMBER int64_t
#define ENTRY_TYPE_TEXTS struct strings

struct entry {
#define ENTRY(name, kind, part) ENTRY_TYPE_##kind name;
#include "jobs/entry.def"
#undef ENTRY
};

struct entry_field {
	const char *name;
	enum { ENTRY_TEXT, ENTRY_NUMBER, ENTRY_TEXTS } kind;
	enum entry_part { ENTRY_OF_JOB, ENTRY_OF_OWNER } part;
	size_t offset;
};

/* Ends with a row that has no name. */
extern const struct entry_field entry_fields[];

/* The account is the store's, whatever the record says. This one leaves the state unknown. */
struct entry entry_of_record(struct arena *a, const struct record *record);
struct entry entry_of_job(struct arena *a, const struct job_status *job);

json_t *entry_to_json(struct arena *a, const struct entry *entry);
struct entry entry_from_json(struct arena *a, const json_t *object);

enum job_state entry_state(const struct entry *entry);
/* When it started, or else when it was submitted. */
int64_t entry_began_epoch_s(const struct entry *entry);
