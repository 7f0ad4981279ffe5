/* The one way to say which jobs are meant. */
#pragma once

#include "jobs/entry.h"

/* Each part that is set narrows the choice; all zero matches every job. */
struct selector {
	struct strings names; /* ids, scheduler's numbers, keys or gateways' ids */
	const char *user;     /* a name or a number */
	const char *vo;
	const char *subject;
	const char *token_subject;
	const char *queue;
	const char *host;
	unsigned states;       /* a bit for each enum job_state */
	int64_t since_epoch_s; /* it had not ended before */
	int64_t until_epoch_s; /* it had started before or, if it never has, was submitted */
};

bool selector_matches(struct arena *a, const struct selector *s, const struct entry *entry);
/* Tests only the user, the VO and the subjects, which need no scheduler. */
bool selector_matches_person(struct arena *a, const struct selector *s, const struct entry *entry);

bool entry_has_name(const struct entry *entry, const char *name);
/* The last part of an id, without a server or cluster. Its length is returned in `length`. */
const char *id_number(const char *id, size_t *length);

/* /DC=org/O=Lab/CN=Name, with no escapes, from any form in which tools print a subject. */
const char *subject_in_usual_form(struct arena *a, const char *subject);
/* Whether it ends as a proxy's does. So do the subjects of a few people. */
bool subject_seems_of_proxy(const char *subject);
/* Either may be NULL. `actual` may be the subject of a proxy of `wanted`. */
bool subject_is_same(struct arena *a, const char *wanted, const char *actual);
/* Both may be lists with commas. `actual` may be NULL, or have @HOST. */
bool queue_is_same(struct arena *a, const char *wanted, const char *actual);
