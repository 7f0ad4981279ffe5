/* The proxy that a gateway sends with a job, and its renewal. */
#pragma once

#include "gateway/request.h"
#include "jobs/observe.h"

/* NULL without a proxy, or with an error in r->diags. `copy` is read instead if it is not NULL. */
const struct identity *credentials_read(const struct attribute_reader *r, const char *copy);

/* Replaces the job's copy of its proxy. A job that has none needs nothing, which is success. */
bool credentials_renew(struct arena *a, const struct site *site, const struct record *record,
    const char *path, struct diags *d);

/* Without a registry, BLAH's own daemon finds the file to renew through a link in the home. */
void credentials_link_for_blah(struct arena *a, const struct record *record);
void credentials_unlink_for_blah(struct arena *a, const struct record *record);

/*
 * CREAM renews by overwriting its file, and BLAH's daemon may take a renewal for done, since its
 * own jobs read that file. So the file is remembered, and followed while the job lasts.
 */
void credentials_remember_origin(struct arena *a, const struct record *record, const char *path);
void credentials_follow_origin(
    struct arena *a, const struct site *site, const struct record *record);

/* For a job that has ended: one that was killed, or never started, has left its copy behind. */
void credentials_remove(struct arena *a, const struct record *record);

/* The job's own copy, or NULL. */
const char *credentials_of_job(struct arena *a, const struct record *record);
