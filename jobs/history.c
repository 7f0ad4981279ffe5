#include "jobs/history.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "store/admin_dir.h"

#define DATABASE "history.db"

/* Someone with a state_dir of their own must not wait for a purge that never comes there. */
static const char *mark_of_state_dir(struct arena *a, const struct site *site)
{
	const char *root = site->site_state_dir.text ? site->site_state_dir.text : "";
	struct strings parts = strings_split(a, root, "/");
	return admin_path(a, site,
	    arena_printf(
	        a, ".history-of-%016" PRIx64, string_digest(strings_join(a, &parts, "/"))));
}

bool history_is_kept(struct arena *a, const struct site *site)
{
	if (!site->site_history_days.number)
		return false;
	if (access(admin_path(a, site, DATABASE), F_OK) != 0)
		return errno != ENOENT;
	return file_exists(mark_of_state_dir(a, site));
}

/* SQLite gives its other files the mode of this one. */
static bool create_private(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
	return fd >= 0 && close(fd) == 0;
}

enum outcome history_open(struct arena *a, const struct site *site, bool may_write,
    struct history *history, struct diags *d)
{
	*history = (struct history){ .path = admin_path(a, site, DATABASE) };
	bool creates = may_write && site->site_history_days.number;
	if (geteuid() != 0)
		return OUTCOME_OK;
	if (!(creates ? admin_prepare : admin_check)(a, site, DATABASE, d))
		return OUTCOME_TRY_LATER;
	if (creates &&
	    !(create_private(history->path) && create_private(mark_of_state_dir(a, site)))) {
		diag_error(
		    d, NOWHERE, "history", "cannot create %s: %s", history->path, strerror(errno));
		return OUTCOME_CANNOT_WRITE;
	}
	if (!file_exists(history->path))
		return OUTCOME_OK;
	history->module = &history_module ? &history_module : module_load("history", d);
	if (!history->module)
		return OUTCOME_NOT_INSTALLED;
	history->db = history->module->open(a, history->path, may_write);
	return history->module->problem(history->db) ? history_close(history, d) : OUTCOME_OK;
}

enum outcome history_close(struct history *history, struct diags *d)
{
	if (!history->db)
		return OUTCOME_OK;
	const char *problem = history->module->problem(history->db);
	history->module->close(history->db);
	history->db = NULL;
	if (problem)
		diag_error(d, NOWHERE, "history", "cannot use %s: %s", history->path, problem);
	return problem ? OUTCOME_TRY_LATER : OUTCOME_OK;
}

void history_enter(const struct history *history, const struct entry *entry)
{
	if (history->db)
		history->module->enter(history->db, entry);
}

void history_expire(const struct history *history, int64_t before_epoch_s)
{
	if (history->db)
		history->module->expire(history->db, before_epoch_s);
}

bool history_commit(const struct history *history)
{
	if (history->db)
		history->module->commit(history->db);
	return history->db && !history->module->problem(history->db);
}

bool history_contains(const struct history *history, const struct entry *entry)
{
	return history->db && history->module->contains(history->db, entry);
}

void history_search(const struct history *history, const struct selector *selector,
    entry_taker *take, void *context)
{
	if (history->db)
		history->module->search(history->db, selector, take, context);
}
