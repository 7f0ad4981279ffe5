#include "cron/unblock.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "backends/json_text.h"
#include "backends/pbs/pbs.h"
#include "base/files.h"
#include "base/units.h"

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
	for (size_t i = 0; is_sound && i < json_array_size(ids); i++) {
		const char *id = json_string_value(json_array_get(ids, i));
		is_sound = id && strspn(id, DIGITS);
		if (is_sound)
			strings_add(h->run->arena, &h->ids, arena_strdup(h->run->arena, id));
	}
	json_decref(stored);
	return is_sound ? OUTCOME_OK : journal_failed(h, "it is damaged, or of a later format");
}

static enum outcome journal_save(const struct holds *h)
{
	struct arena *a = h->run->arena;
	if (!h->ids.count)
		return file_remove_tree(h->journal) ? OUTCOME_OK
		                                    : journal_failed(h, strerror(errno));
	json_t *ids = json_array();
	FOR_EACH (id, &h->ids)
		json_array_append_new(ids, json_from_text(a, *id));
	const char *text = json_to_text(a,
	    json_pack("{s:i, s:s, s:o}", "format", JOURNAL_FORMAT, "type", h->type, "jobs", ids),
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

/* What cannot be released stays on record for the next run. */
static enum outcome release_all(struct holds *h)
{
	struct strings left = { 0 };
	enum outcome outcome = OUTCOME_OK;
	FOR_EACH (id, &h->ids) {
		if (h->run->is_dry_run) {
			h->listener(h->context, "would release", *id);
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
			outcome = cron_run_query_failed(h->run, &result);
			/* A server that hangs would cost a deadline for each job. */
			while (
			    result.end == CHILD_TIMED_OUT && id + 1 < h->ids.items + h->ids.count)
				strings_add(h->run->arena, &left, *++id);
		}
	}
	h->ids = left;
	return h->run->is_dry_run ? outcome : outcome_combine(outcome, journal_save(h));
}

/* Leaves in `ids` those that may have been held. */
static enum outcome hold_all(struct holds *h)
{
	for (size_t i = 0; i < h->ids.count; i++) {
		if (cron_run_is_overdue(h->run)) {
			h->ids.count = i;
			return OUTCOME_TRY_LATER;
		}
		struct child_result result = control(h, "qhold", h->ids.items[i]);
		if (result.exit_code == 0) {
			h->listener(h->context, "held", h->ids.items[i]);
		} else if (!has_vanished(&result)) {
			h->ids.count = i + !child_said(&result, "Unauthorized");
			return cron_run_query_failed(h->run, &result);
		}
	}
	return OUTCOME_OK;
}

/* A request to stop only cuts the wait short, so that the jobs are still released. */
static enum outcome hold_and_wait(struct holds *h)
{
	sigset_t stops;
	sigemptyset(&stops);
	sigaddset(&stops, SIGTERM);
	sigaddset(&stops, SIGINT);
	sigaddset(&stops, SIGHUP);
	sigprocmask(SIG_BLOCK, &stops, NULL);
	signal(SIGPIPE, SIG_IGN);
	enum outcome outcome = hold_all(h);
	if (outcome == OUTCOME_OK)
		sigtimedwait(&stops, NULL,
		    &(struct timespec){ .tv_sec = h->run->site->cron_hold_seconds.number });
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
