#include "backends/mesos/submit.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "backends/mesos/calls.h"
#include "backends/mesos/gather.h"
#include "backends/mesos/launch.h"
#include "backends/mesos/master.h"
#include "backends/mesos/tasks.h"
#include "base/interrupt.h"
#include "base/json_path.h"
#include "base/module.h"
#include "base/name_set.h"
#include "base/units.h"

enum { RETRY_PAUSE_MS = 500 };

enum progress { PART_UNSENT, PART_SENT, PART_STARTED, PART_FAILED };

struct launch_try {
	struct arena *arena;
	const struct submit_call *submit_call;
	struct session session;
	struct placement placement;
	enum progress *progress;    /* by part */
	struct name_set by_task_id; /* to the part's progress */
	struct launch launch;
	const char *failure; /* of the first part that did not start */
	bool is_refused;
	bool is_worth_repeating;
};

static size_t count_parts(const struct launch_try *t, enum progress progress, bool leads_only)
{
	size_t count = 0;
	for (size_t i = 0; i < t->placement.count; i++)
		count += t->progress[i] == progress && (!leads_only || !t->placement.items[i].rank);
	return count;
}

static void note_failure(struct launch_try *t, const struct part *part, const json_t *status)
{
	const char *state = json_text_at(status, "state");
	const char *reason = json_text_at(status, "reason");
	const char *words = arena_printf(
	    t->arena, "%s on %s: %s", state, part->offer->host, json_text_at(status, "message"));
	if (!part->rank)
		t->launch.items[part->task].refusal = words;
	if (t->failure)
		return;
	t->failure = words;
	t->is_worth_repeating = string_equals(reason, "REASON_INVALID_OFFERS");
	/* An agent drops a task if it cannot make the sandbox, as for an unknown user. */
	t->is_refused = string_equals(state, "TASK_ERROR") ||
	    (string_equals(state, "TASK_DROPPED") &&
	        string_equals(json_text_at(status, "source"), "SOURCE_AGENT"));
}

static void take_update(struct launch_try *t, const json_t *status)
{
	const char *state = json_text_at(status, "state");
	enum progress *progress =
	    name_set_get(&t->by_task_id, json_text_at(status, "task_id.value"));
	/* An end that is not acknowledged survives a restart of the master. */
	if (json_at(status, "uuid") && !mesos_state_is_terminal(state))
		session_call(
		    &t->session, mesos_acknowledge_call(t->arena, t->session.framework_id, status));
	if (!progress || string_is_one_of(state, "TASK_STAGING TASK_STARTING"))
		return;
	const struct part *part = &t->placement.items[progress - t->progress];
	bool cannot_have_run = string_is_one_of(state, "TASK_ERROR TASK_DROPPED") ||
	    string_equals(json_text_at(status, "reason"), "REASON_CONTAINER_LAUNCH_FAILED");
	if (string_equals(state, "TASK_RUNNING") || (!part->rank && !cannot_have_run)) {
		*progress = PART_STARTED;
	} else {
		*progress = PART_FAILED;
		note_failure(t, part, status);
	}
}

static void await_starts(struct launch_try *t, bool are_leads)
{
	int64_t timeout_s = t->session.master->timeout_s;
	int64_t end_ms = monotonic_ms() + timeout_s * 1000;
	while (count_parts(t, PART_SENT, false) && !t->session.failure &&
	    (are_leads || (!t->failure && !interrupt_pending()))) {
		json_t *event = session_next_event(&t->session);
		gather_decline(&t->session, event);
		if (json_at(event, "update.status"))
			take_update(t, json_at(event, "update.status"));
		json_decref(event);
		if (monotonic_ms() < end_ms)
			continue;
		if (!t->failure)
			t->failure = arena_printf(
			    t->arena, "no word of its start in %" PRId64 " s", timeout_s);
		return;
	}
}

/* Accepts the offers of the agents that have a lead, or of the others. */
static void launch(struct launch_try *t, bool are_leads)
{
	const struct prepared_job *prepared = t->submit_call->prepared;
	struct task_scripts scripts = mesos_scripts(t->arena, prepared);
	FOR_EACH (agent, &t->placement.agents) {
		bool has_part = false;
		bool has_lead = false;
		FOR_EACH (part, &t->placement) {
			has_part |= part->offer == agent;
			has_lead |= part->offer == agent && !part->rank;
		}
		if (!has_part || has_lead != are_leads ||
		    !session_call(&t->session,
		        mesos_accept_call(t->arena, prepared, &scripts, t->session.framework_id,
		            &t->placement, agent)))
			continue;
		for (size_t i = 0; i < t->placement.count; i++)
			if (t->placement.items[i].offer == agent)
				t->progress[i] = PART_SENT;
	}
	await_starts(t, are_leads);
}

static void index_parts(struct launch_try *t)
{
	struct arena *a = t->arena;
	t->progress = arena_alloc(a, t->placement.count * sizeof *t->progress);
	t->by_task_id.arena = a;
	t->launch.framework_id = t->session.framework_id;
	for (size_t i = 0; i < t->placement.count; i++) {
		const struct part *part = &t->placement.items[i];
		const struct offer *offer = part->offer;
		name_set_put(
		    &t->by_task_id, mesos_task_id(a, part->task, part->rank), &t->progress[i]);
		if (!part->rank)
			VECTOR_PUSH(a, &t->launch,
			    (struct lead){ offer->agent_id, offer->host, offer->url, "" });
	}
}

static bool save_launch(struct launch_try *t, const struct launch *launch)
{
	struct record *record = t->submit_call->record;
	record->backend_data = launch ? launch_to_json(t->arena, launch) : NULL;
	if (record_save(t->arena, record))
		return true;
	t->failure = arena_printf(t->arena, "its record cannot be written: %s", strerror(errno));
	t->is_worth_repeating = false;
	return false;
}

static void remark_on_launch(struct launch_try *t, struct diags *d)
{
	const struct layout *layout = &t->submit_call->prepared->plan->sizes.layout;
	int64_t held_cores = 0;
	for (size_t i = 0; i < t->placement.count; i++) {
		const struct part *part = &t->placement.items[i];
		held_cores += part->task ? 0 : part->cores;
		if (!part->rank && t->progress[i] == PART_UNSENT)
			t->failure = t->launch.items[part->task].refusal = t->session.failure;
	}
	if (held_cores > layout->cores)
		diag_note(d, layout->from, "whole-nodes",
		    "%s asked for will hold %" PRId64 ": the nodes are exclusive",
		    format_count(t->arena, layout->cores, "CPU"), held_cores);
	if (t->failure)
		diag_note(d, NOWHERE, "scheduler-notice", "not all of the job has started: %s",
		    t->failure);
	t->submit_call->record->backend_data = launch_to_json(t->arena, &t->launch);
}

/* TRY_LATER and REFUSED mean that no lead has run or ever will. */
static enum outcome launch_all(struct launch_try *t, struct diags *d)
{
	index_parts(t);
	launch(t, false);
	if (!t->failure && !t->session.failure && !interrupt_pending() &&
	    save_launch(t, &t->launch))
		launch(t, true);
	if (count_parts(t, PART_STARTED, true)) {
		remark_on_launch(t, d);
		t->submit_call->record->native_id = t->session.framework_id;
		return OUTCOME_OK;
	}
	if (count_parts(t, PART_SENT, true)) {
		diag_error(d, NOWHERE, "outcome-unknown", "%s",
		    t->session.failure ? t->session.failure : t->failure);
		return OUTCOME_UNKNOWN;
	}
	save_launch(t, NULL);
	return t->is_refused ? OUTCOME_REFUSED : OUTCOME_TRY_LATER;
}

static void give_up(struct launch_try *t, const struct gathering *g, struct diags *d)
{
	struct session *s = &t->session;
	if (interrupt_pending())
		diag_error(d, NOWHERE, "not-placed", "interrupted before the job had started");
	else if (t->failure)
		diag_error(d, NOWHERE, t->is_refused ? "scheduler-refused" : "not-placed",
		    "the job did not start: %s", t->failure);
	else if (s->failure)
		diag_error(d, NOWHERE, "scheduler-unavailable", "%s", s->failure);
	else
		gather_report_shortfall(g, d);
	t->is_worth_repeating |= s->failure && !t->failure;

	/* The subscription may do this even where the account may not use the operator's call. */
	session_call(s, mesos_bare_call(t->arena, s->framework_id, "TEARDOWN"));
	if (s->failure &&
	    mesos_teardown(t->arena, s->master, s->framework_id,
	        &(struct diags){ .arena = t->arena }) != OUTCOME_OK)
		diag_note(d, NOWHERE, "scheduler-notice",
		    "the framework %s never ran the job, and is left for cebatch sweep",
		    s->framework_id);
}

static enum outcome try_once(struct launch_try *t, struct gathering *g, struct diags *d)
{
	enum outcome outcome =
	    session_open(&t->session, mesos_subscribe_call(t->arena, t->submit_call->prepared), d);
	if (outcome == OUTCOME_OK) {
		t->placement = gather_offers(g, &t->session);
		outcome = t->placement.is_complete ? launch_all(t, d) : OUTCOME_TRY_LATER;
		if (outcome == OUTCOME_TRY_LATER || outcome == OUTCOME_REFUSED)
			give_up(t, g, d);
		arena_free(g->offers_arena);
	}
	session_close(&t->session);
	return outcome;
}

/* A master that goes away meanwhile, or an offer that is withdrawn, costs only a new framework. */
static enum outcome try_until_deadline(const struct submit_call *submit_call,
    struct http_service *master, struct gathering *g, struct diags *d)
{
	struct arena *a = g->arena;
	for (bool is_first = true;; is_first = false) {
		struct launch_try t = { a, submit_call,
			.session = { .arena = a, .master = master } };
		struct diags remarks = diags_scratch(d);
		enum outcome outcome = try_once(&t, g, &remarks);
		bool is_passing = t.is_worth_repeating || (!is_first && !t.session.framework_id);
		if (outcome != OUTCOME_TRY_LATER || !is_passing || interrupt_pending() ||
		    monotonic_ms() + 2 * RETRY_PAUSE_MS >= g->end_ms) {
			diags_append(d, &remarks);
			return outcome;
		}
		sleep_ms(RETRY_PAUSE_MS);
	}
}

enum outcome mesos_submit(struct arena *a, const struct submit_call *submit_call, struct diags *d)
{
	if (!module_load("http", d))
		return OUTCOME_NOT_INSTALLED;
	const struct plan *plan = submit_call->prepared->plan;
	struct http_service *master = mesos_master(a, plan->site, d);
	struct gathering g = { a, plan,
		.end_ms = monotonic_ms() + plan->site->mesos_placement_seconds.number * 1000 };
	enum outcome outcome = master ? gather_check_profile(&g, master, d) : OUTCOME_BAD_SITE;
	if (outcome != OUTCOME_OK)
		return outcome;
	sigset_t mask = interrupt_defer();
	outcome = try_until_deadline(submit_call, master, &g, d);
	interrupt_restore(&mask);
	return outcome;
}
