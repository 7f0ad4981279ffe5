#include "cron/pbs/unblock.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "backends/pbs/commands.h"
#include "base/files.h"
#include "base/json_path.h"
#include "base/json_text.h"
#include "base/units.h"
#include "cron/pbs/backlog.h"

enum { JOURNAL_FORMAT = 1 };

/* The holds that may be ours. They are on disk before the first is set. */
struct holds {
	struct cron_run *run;
	unblock_listener *listener;
	const void *context;
	const char *journal;
	char type[2]; /* for qhold -h */
	struct strings ids;
};

static enum outcome journal_failed(const struct holds *h, const char *why)
{
	diag_error(h->run->diags, NOWHERE, "store", "cannot use the record of holds, %s: %s",
	    h->journal, why);
	return OUTCOME_CANNOT_WRITE;
}

static enum outcome journal_load(struct holds *h)
{
	int format = 0;
	const char *type = "";
	json_t *ids = NULL;
	if (!file_exists(h->journal))
		return OUTCOME_OK;
	json_t *stored = json_load_file(h->journal, 0, NULL);
	bool is_sound = json_unpack(stored, "{s:i, s:s, s:o}", "format", &format, "type", &type,
	                    "jobs", &ids) == 0 &&
	    format == JOURNAL_FORMAT && string_is_made_of(type, "uos") && json_is_array(ids);
	h->type[0] = *type;
	JSON_FOR_EACH (id, ids) {
		is_sound = is_sound && strspn(json_text_at(id, ""), DIGITS);
		strings_add(
		    h->run->arena, &h->ids, arena_strdup(h->run->arena, json_text_at(id, "")));
	}
	json_decref(stored);
	if (is_sound)
		return OUTCOME_OK;
	enum outcome outcome = journal_failed(h, "it is damaged, or of a later format");
	diag_hint(h->run->diags, "release the jobs that it names with qrls, and remove it");
	return outcome;
}

static enum outcome journal_save(const struct holds *h)
{
	struct arena *a = h->run->arena;
	if (!h->ids.count)
		return file_remove_tree(h->journal) ? OUTCOME_OK
		                                    : journal_failed(h, strerror(errno));
	const char *text = json_to_text(a,
	    json_pack("{s:i, s:s, s:o}", "format", JOURNAL_FORMAT, "type", h->type, "jobs",
	        json_from_strings(a, &h->ids)),
	    0);
	return file_replace(a, h->journal, text) ? OUTCOME_OK : journal_failed(h, strerror(errno));
}

/* The command shares the lock: if we are killed, no later run can release before it has held. */
static struct child_result control(const struct holds *h, const char *program, const char *id)
{
	struct child command =
	    pbs_command(h->run->arena, h->run->site, CHILD_ARGV(program, "-h", h->type, id));
	command.inherited_fd = h->run->lock_fd;
	return child_run(h->run->arena, &command);
}

/* Torque 6 gives 153 for an unknown job without a word. */
static bool has_vanished(const struct child_result *result)
{
	enum { EXIT_UNKNOWN_JOB = 153 };
	return result->exit_code == EXIT_UNKNOWN_JOB ||
	    child_said_any(
	        result, CHILD_ARGV("Unknown Job Id", "Job has finished", "invalid for state"));
}

static bool is_unauthorized(const struct child_result *result)
{
	return child_said(result, "Unauthorized");
}

static enum outcome control_failed(const struct holds *h, const struct child_result *result)
{
	if (!is_unauthorized(result))
		return cron_run_query_failed(h->run, result);
	diag_error(h->run->diags, NOWHERE, "scheduler-refused", "%s", result->words);
	diag_hint(h->run->diags, "run unblock as an account in the server's %s list",
	    *h->type == 's' ? "managers" : "operators");
	return OUTCOME_REFUSED;
}

/* What cannot be released stays on record for the next run. */
static enum outcome release_all(struct holds *h)
{
	struct strings left = { 0 };
	enum outcome outcome = OUTCOME_OK;
	bool is_server_away = false; /* asking on would cost a deadline and an error for each job */
	FOR_EACH (id, &h->ids) {
		if (h->run->is_dry_run) {
			h->listener(h->context, "would release", *id);
			continue;
		}
		if (is_server_away) {
			strings_add(h->run->arena, &left, *id);
			continue;
		}
		struct child_result result = control(h, "qrls", *id);
		if (result.exit_code == 0 ||
		    child_said(&result, "can't be set from the job's current state")) {
			h->listener(h->context, "released", *id);
		} else if (has_vanished(&result)) {
			h->listener(h->context, "vanished", *id);
		} else {
			strings_add(h->run->arena, &left, *id);
			outcome = control_failed(h, &result);
			is_server_away =
			    result.end != CHILD_EXITED || child_said(&result, "connect to server");
		}
	}
	h->ids = left;
	return h->run->is_dry_run ? outcome : outcome_combine(outcome, journal_save(h));
}

static bool is_told_to_stop(const sigset_t *stops, int64_t wait_s)
{
	return sigtimedwait(stops, NULL, &(struct timespec){ .tv_sec = wait_s }) > 0;
}

/* Leaves in `ids` those that may have been held. */
static enum outcome hold_all(struct holds *h, const sigset_t *stops)
{
	for (size_t i = 0; i < h->ids.count; i++) {
		if (is_told_to_stop(stops, 0) || cron_run_is_overdue(h->run)) {
			h->ids.count = i;
			return OUTCOME_TRY_LATER;
		}
		struct child_result result = control(h, "qhold", h->ids.items[i]);
		if (result.exit_code == 0) {
			h->listener(h->context, "held", h->ids.items[i]);
		} else if (!has_vanished(&result)) {
			h->ids.count = i + !is_unauthorized(&result);
			return control_failed(h, &result);
		}
	}
	return OUTCOME_OK;
}

/* A request to stop only cuts the holding short, so that the jobs are still released. */
static enum outcome hold_and_wait(struct holds *h)
{
	sigset_t stops;
	sigemptyset(&stops);
	sigaddset(&stops, SIGTERM);
	sigaddset(&stops, SIGINT);
	sigaddset(&stops, SIGHUP);
	sigprocmask(SIG_BLOCK, &stops, NULL);
	signal(SIGPIPE, SIG_IGN);
	enum outcome outcome = hold_all(h, &stops);
	int64_t held_at_ms = monotonic_ms();
	if (outcome == OUTCOME_OK)
		is_told_to_stop(&stops, h->run->site->cron_hold_seconds.number);
	h->run->deadline_ms += monotonic_ms() - held_at_ms;
	return outcome;
}

enum outcome unblock_run(struct cron_run *run, const struct strings *queues,
    unblock_listener *listener, const void *context)
{
	struct holds h = { run, listener, context, .journal = cron_run_path(run, "holds") };
	enum outcome outcome = journal_load(&h);
	if (outcome == OUTCOME_OK)
		outcome = release_all(&h);
	if (outcome == OUTCOME_OK)
		outcome = backlog_find(run, queues, &h.ids);
	if (outcome != OUTCOME_OK || !h.ids.count)
		return outcome;
	if (run->is_dry_run) {
		FOR_EACH (id, &h.ids)
			listener(context, "would hold", *id);
		return OUTCOME_OK;
	}
	h.type[0] = *run->site->cron_hold_type.text;
	outcome = journal_save(&h);
	if (outcome != OUTCOME_OK)
		return outcome;
	outcome = hold_and_wait(&h);
	return outcome_combine(outcome, release_all(&h));
}
