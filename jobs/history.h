/* The jobs that have ended, in an SQLite database in site.admin_dir. Only root can open it. */
#pragma once

#include "jobs/history_module.h"

struct history {
	const struct history_module *module;
	struct database *db; /* NULL where there is no history, and every call below does nothing */
	const char *path;
};

/* Whether root's purge enters this site's jobs in a history. Any account can tell. */
bool history_is_kept(struct arena *a, const struct site *site);

/* For writing, it creates the database. After a failure it need not be closed. */
enum outcome history_open(struct arena *a, const struct site *site, bool may_write,
    struct history *history, struct diags *d);
/* Reports whatever has failed since it was opened. */
enum outcome history_close(struct history *history, struct diags *d);

void history_enter(const struct history *history, const struct entry *entry);
void history_expire(const struct history *history, int64_t before_epoch_s);
/* Whether all that was entered is now safely on disk. */
bool history_commit(const struct history *history);
bool history_contains(const struct history *history, const struct entry *entry);
void history_search(const struct history *history, const struct selector *selector,
    entry_taker *take, void *context);
