#include <time.h>
#include <unistd.h>

#include "base/files.h"
#include "base/json_path.h"
#include "base/json_text.h"
#include "base/units.h"
#include "cmd/job_walk.h"
#include "cmd/show_text.h"
#include "cmd/wait_reasons.h"
#include "jobs/history.h"
#include "store/result.h"
#include "store/story.h"

struct happening {
	int64_t epoch_s;
	const char *event;
	const char *actor; /* may be NULL */
};

struct happenings {
	VECTOR_OF(struct happening);
};

/* In order of time; of two in one second, the one added first stays first. */
static void add_happening(struct arena *a, struct happenings *all, struct happening new)
{
	if (new.epoch_s <= 0)
		return;
	VECTOR_PUSH(a, all, new);
	for (size_t i = all->count - 1; i && all->items[i - 1].epoch_s > new.epoch_s; i--) {
		all->items[i] = all->items[i - 1];
		all->items[i - 1] = new;
	}
}

static void add_orders(
    struct arena *a, const struct record *record, bool of_cancels, struct happenings *all)
{
	FOR_EACH (order, &record->orders) {
		struct strings words = strings_split(a, *order, " ");
		int64_t epoch_s;
		if (words.count == 3 && parse_integer(words.items[0], &epoch_s) &&
		    string_equals(words.items[1], "cancelled") == of_cancels)
			add_happening(
			    a, all, (struct happening){ epoch_s, words.items[1], words.items[2] });
	}
}

static json_t *events_as_json(
    struct arena *a, const struct entry *entry, const struct record *record)
{
	struct happenings all = { 0 };
	add_happening(
	    a, &all, (struct happening){ entry->submitted_epoch, "submitted", entry->user });
	add_orders(a, record, false, &all);
	add_happening(a, &all, (struct happening){ entry->started_epoch, "started", NULL });
	int64_t runs = record->key && !record->task_count ? task_count_runs(a, record, 0) : 1;
	for (int64_t run = 2; run <= runs; run++) {
		int64_t epoch_s = task_run_started_epoch_s(a, record, 0, run);
		add_happening(a, &all, (struct happening){ epoch_s, "restarted", NULL });
	}
	add_orders(a, record, true, &all);
	add_happening(a, &all, (struct happening){ entry->ended_epoch, "ended", NULL });
	json_t *events = json_array();
	FOR_EACH (each, &all)
		json_array_append_new(events,
		    json_pack("{s:I, s:s, s:o, s:o}", "epoch", (json_int_t)each->epoch_s, "time",
		        moment_utc(a, each->epoch_s), "event", json_from_text(a, each->event),
		        "actor", json_from_text(a, each->actor)));
	return events;
}

static void tell(const struct invocation *call, const struct entry *entry,
    const struct record *record, json_t *facts)
{
	json_t *story = entry_to_json(call->arena, entry);
	json_object_set_new(story, "events", events_as_json(call->arena, entry, record));
	json_object_del(facts, "replay");
	json_object_update_missing(story, facts);
	if (option_is_given(call, "json")) {
		table_print_json(story);
		return;
	}
	fputs(show_as_text(call->arena, story), stdout);
	json_decref(story);
}

static bool wants_text(const struct invocation *call)
{
	return option_is_given(call, "jdl") || option_is_given(call, "script");
}

static enum outcome print_text(const struct job_batch *batch, const char *text)
{
	const struct invocation *call = &batch->call;
	const bool *is_on_terminal = batch->context;
	if (!text || !*text) {
		diag_error(call->diags, NOWHERE, "no-record", "no %s is on record for %s",
		    option_is_given(call, "jdl") ? "JDL" : "script", call->operands.items[0]);
		return OUTCOME_NO_INPUT;
	}
	if (!*is_on_terminal || batch->visit->fd < 0) {
		fputs(text, stdout);
		return OUTCOME_OK;
	}
	/* Another account's text must not steer root's terminal. */
	for (char *rest = arena_strdup(call->arena, text); rest && *rest;)
		puts(string_printable(
		    call->arena, string_replace(call->arena, strsep(&rest, "\n"), "\t", "    ")));
	return OUTCOME_OK;
}

static enum outcome show_job(struct job_batch *batch)
{
	const struct invocation *call = &batch->call;
	const struct job_status *job = &batch->jobs.items[0];
	struct story story;
	enum outcome outcome;
	story_read(call->arena, job->record, &story);
	if (wants_text(call)) {
		outcome =
		    print_text(batch, option_is_given(call, "jdl") ? story.request : story.script);
	} else {
		wait_reasons_add(call->arena, call->site, &batch->jobs);
		struct entry entry = entry_of_job(call->arena, job);
		if (job->whole.state == STATE_RUNNING && entry.task_count == 1 && entry.runs <= 1 &&
		    entry.started_epoch != NOT_KNOWN)
			entry.used_wall_seconds = larger_of(time(NULL) - entry.started_epoch, 0);
		tell(call, &entry, job->record, story.facts);
		outcome = job_report_failure(call, job, OUTCOME_OK);
	}
	json_decref(story.facts);
	return outcome;
}

struct purged_jobs {
	struct arena *arena;
	VECTOR_OF(struct entry);
};

static bool keep_entry(void *context, struct arena *a, const struct entry *entry)
{
	enum { ENOUGH = 20 };
	struct purged_jobs *purged = context;
	json_t *copy = entry_to_json(a, entry);
	VECTOR_PUSH(purged->arena, purged, entry_from_json(purged->arena, copy));
	json_decref(copy);
	return purged->count < ENOUGH;
}

static enum outcome show_purged(const struct invocation *call, const struct purged_jobs *purged)
{
	if (purged->count > 1) {
		diag_error(call->diags, NOWHERE, "ambiguous-id",
		    "%s could mean several jobs of the history", call->operands.items[0]);
		FOR_EACH (entry, purged)
			diag_note(call->diags, NOWHERE, "ambiguous-id", "%s of %s (key %s)",
			    entry->id, entry->user, entry->key);
		return OUTCOME_USAGE;
	}
	if (wants_text(call)) {
		diag_error(call->diags, NOWHERE, "no-record",
		    "%s is purged, and the history keeps no JDL or script", purged->items[0].id);
		return OUTCOME_NO_INPUT;
	}
	tell(call, purged->items, &(struct record){ 0 }, NULL);
	return OUTCOME_OK;
}

static enum outcome show(struct invocation *call)
{
	bool is_on_terminal = isatty(STDOUT_FILENO);
	struct job_walk walk = { .wants_node_states = true,
		.needs_no_statuses = wants_text(call),
		.work = show_job,
		.context = &is_on_terminal };
	walk.selection.selector =
	    (struct selector){ .names = call->operands, .user = option_text(call, "user") };
	if (call->operands.count != 1)
		return usage_error(call, "show takes one job id");
	if (option_is_given(call, "jdl") + option_is_given(call, "script") +
	        option_is_given(call, "json") >
	    1)
		return usage_error(call, "give only one of --jdl, --script and --json");
	struct named_jobs named = { 0 };
	enum outcome outcome = job_names_resolve(call, &walk.selection, true, &named);
	if (outcome != OUTCOME_OK)
		return outcome;
	if (named.count) {
		walk.named = &named;
		return job_walk_run(call, &walk);
	}
	struct history history;
	struct purged_jobs purged = { .arena = call->arena };
	outcome = history_open(call->arena, call->site, false, &history, call->diags);
	history_search(&history, &walk.selection.selector, keep_entry, &purged);
	outcome = outcome_combine(outcome, history_close(&history, call->diags));
	if (outcome != OUTCOME_OK)
		return outcome;
	return purged.count ? show_purged(call, &purged) : job_walk_run(call, &walk);
}

const struct command show_command = {
	.operands = "ID",
	.details = "For root, a job that is purged comes from the history.\n" ID_DETAILS,
	.options =
	    (const struct command_option[]){
	        { "jdl", NULL, "Print the JDL, or the gateway's request, as it came in.", 0 },
	        { "script", NULL, "Print what the scheduler was given.", 0 },
	        { "user", "NAME", "Look only among this account's jobs.", 0 }, OPTION_JSON, { 0 } },
	.site_need = NEEDS_NO_RULES,
	.run = show,
};
