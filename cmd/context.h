/* What commands start from: the site file, input files, the proxy. Failures are in call->diags. */
#pragma once

#include "cmd/command.h"
#include "cron/run.h"
#include "translators/policy/policy.h"

/* The site file in use, or NULL for the built-in defaults. */
const char *command_site_path(const struct invocation *call);
/* The same, or where one would be. */
const char *command_site_place(const struct invocation *call);

/* `path` NULL means --site, then $CEBATCH_SITE, then the system's file. --set and --backend apply.
 */
struct site *command_load_site(
    const struct invocation *call, const char *path, enum site_need need);
/* The same, from files that are read already. */
struct site *command_make_site(
    const struct invocation *call, const struct site_files *files, enum site_need need);

/* A JDL file or the like; `outcome` says how it failed. */
const struct source *command_read_source(
    struct arena *a, const char *path, enum outcome *outcome, struct diags *d);

/* From --proxy or $X509_USER_PROXY; NULL without one. */
enum outcome command_read_proxy(const struct invocation *call, const struct identity **identity);
/* That, and the token from --token or from discovery. */
enum outcome command_read_credentials(
    const struct invocation *call, struct caller_credentials *credentials);

/* From --backend, --queue and --profile. */
struct choices command_choices(const struct invocation *call);
struct cron_run command_start_cron_run(const struct invocation *call);
