/* The Mesos master's endpoints that need no subscription. */
#pragma once

#include "backends/common/http/http.h"

/* NULL means that d says what is wrong with the site file. */
struct http_service *mesos_master(struct arena *a, const struct site *site, struct diags *d);

/*
 * The leader's /state, which the caller releases. Every number in it is a real. NULL means that d
 * says why, and then `outcome` is BAD_SITE or TRY_LATER.
 */
json_t *mesos_fetch_state(
    struct arena *a, const struct site *site, enum outcome *outcome, struct diags *d);

/* True even if the master's ACLs keep the framework out of every listing. It changes nothing. */
bool mesos_has_framework(struct arena *a, const struct site *site, const char *framework_id);

/* Kills the framework's tasks and removes it. One that the master does not have is no failure. */
enum outcome mesos_teardown(
    struct arena *a, struct http_service *master, const char *framework_id, struct diags *d);
