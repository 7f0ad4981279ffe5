/* The syslog lines by which a job is traced: a word for the event, then name=value fields. */
#pragma once

#include "base/pairs.h"
#include "jobs/observe.h"

/* Adds the actor. If the site has a relay, the line goes there instead of to syslog. */
void event_log(const struct site *site, const char *event, struct pairs *fields);
/* Reads a line that came through a relay. Returns its event, or NULL if it is none about a job. */
const char *event_read(const char *line, struct pairs *fields);
/* The account on whose behalf this process acts. */
const char *event_actor(const struct site *site);
void event_add_origin(struct pairs *fields, const struct provenance *origin);

void event_log_submission(struct arena *a, const struct site *site, const struct record *record);
/* For any submission that fails. `key` may be NULL. The errors in d are the reason. */
void event_log_refusal(const struct site *site, const char *key, const struct provenance *origin,
    enum outcome outcome, const struct diags *d);
void event_log_order(
    struct arena *a, const struct site *site, const struct record *record, enum action action);
void event_log_end(struct arena *a, const struct site *site, const struct job_status *job);

/* "cancelled", "held" or "released" */
const char *action_participle(enum action action);
