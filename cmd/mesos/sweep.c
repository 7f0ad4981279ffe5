/* For cron: nothing leaves Mesos or Marathon by itself once a job's submitter has gone. */
#include <string.h>
#include <time.h>

#include "backends/marathon/apps.h"
#include "backends/marathon/query.h"
#include "backends/marathon/render.h"
#include "backends/mesos/calls.h"
#include "backends/mesos/master.h"
#include "backends/mesos/tasks.h"
#include "base/files.h"
#include "base/json_path.h"
#include "base/units.h"
#include "cmd/job_list.h"
#include "store/result.h"
#include "store/store.h"

struct leftover {
	const char *kind;
	const char *id;
	const char *why;       /* NULL keeps it */
	struct record *record; /* if this account has one */
};

typedef enum outcome remover(
    struct arena *a, struct http_service *service, const char *id, struct diags *d);

static bool is_in_scope(const struct invocation *call, const json_t *owned)
{
	return option_is_given(call, "all-users") ||
	    string_equals(json_text_at(owned, "user"), mesos_user(call->arena, call->site));
}

/* The scheduler may forget a job of ours only once its record says how it ended, or is to end. */
static bool is_end_stored(const struct invocation *call, struct record *record)
{
	struct job_status job = { .record = record };
	job_list_find_statuses(call, &job, 1);
	return job.whole.is_settled || record->cancelled_epoch_s;
}

static enum outcome sweep_away(const struct invocation *call, struct http_service *service,
    remover *remove_from, const struct leftover *leftover)
{
	struct arena *a = call->arena;
	bool is_dry_run = option_is_given(call, "dry-run");
	if (!leftover->why ||
	    (!is_dry_run && leftover->record && !is_end_stored(call, leftover->record)))
		return OUTCOME_OK;
	enum outcome outcome =
	    is_dry_run ? OUTCOME_OK : remove_from(a, service, leftover->id, call->diags);
	struct table table = command_table(call, NULL);
	if (outcome == OUTCOME_OK)
		table_say(&table,
		    json_pack("{s:s, s:s, s:s}", "kind", leftover->kind, "id", leftover->id,
		        "reason", leftover->why),
		    "%s the %s %s: %s", is_dry_run ? "would remove" : "removed", leftover->kind,
		    leftover->id, leftover->why);
	return outcome;
}

/* The name is the prefix and the tag, which is KEY-DIGEST. */
static struct record *record_of_framework(const struct invocation *call, const json_t *framework)
{
	struct arena *a = call->arena;
	const char *tag = json_text_at(framework, "name") + strlen(MESOS_FRAMEWORK_PREFIX);
	const char *dash = strrchr(tag, '-');
	const char *key = dash ? arena_strndup(a, tag, (size_t)(dash - tag)) : "";
	struct record *record = key_is_valid(key)
	    ? record_load(a, store_of_caller(a, call->site), key, &(struct diags){ .arena = a })
	    : NULL;
	bool is_its_own = record && string_equals(record->tag, tag) &&
	    (!record->native_id || string_equals(record->native_id, json_text_at(framework, "id")));
	return is_its_own ? record : NULL;
}

static struct leftover leftover_of_framework(
    const struct invocation *call, const json_t *state, const json_t *framework)
{
	struct task_counts counts = mesos_count_tasks(call->arena, framework);
	struct leftover leftover = { "framework", json_text_at(framework, "id"), NULL,
		record_of_framework(call, framework) };
	/* After a restart of the master, a lead may be on an agent that has not returned. */
	bool may_miss_tasks = json_is_true(json_at(framework, "recovered")) &&
	    (json_array_size(json_at(state, "recovered_slaves")) ||
	        json_number_at(state, "unreachable_slaves") > 0);
	double quiet_s = (double)time(NULL) - counts.last_news_epoch_s;
	if (leftover.record && (leftover.record->ended.count || leftover.record->cancelled_epoch_s))
		leftover.why = "its record says that its job is over";
	/* Of an array, only the record can tell whether every task is over. */
	else if ((leftover.record || counts.leads == 1) && counts.live_leads &&
	    counts.failed_holders)
		leftover.why = "its job has lost a host";
	else if (counts.live_leads || counts.hides_tasks || may_miss_tasks)
		return leftover;
	else if (!counts.leads && !(leftover.record && leftover.record->native_id))
		return (struct leftover){ leftover.kind, leftover.id,
			"its submitter went away before the job started", NULL };
	else if (leftover.record || counts.live_holders ||
	    quiet_s > (double)call->site->mesos_result_seconds.number)
		leftover.why = "its job has ended";
	return leftover;
}

static enum outcome sweep_mesos(const struct invocation *call)
{
	enum outcome outcome = OUTCOME_OK;
	json_t *state = mesos_fetch_state(call->arena, call->site, &outcome, call->diags);
	struct http_service *master =
	    state ? mesos_master(call->arena, call->site, call->diags) : NULL;
	JSON_FOR_EACH (framework, master ? json_at(state, "frameworks") : NULL) {
		if (!string_starts_with(json_text_at(framework, "name"), MESOS_FRAMEWORK_PREFIX) ||
		    json_is_true(json_at(framework, "connected")) || !is_in_scope(call, framework))
			continue;
		struct leftover leftover = leftover_of_framework(call, state, framework);
		outcome =
		    outcome_combine(outcome, sweep_away(call, master, mesos_teardown, &leftover));
	}
	json_decref(state);
	return outcome;
}

struct app {
	struct leftover leftover;
	struct status_query
	    query; /* has a record if only Marathon can tell whether the job is over */
};

/* A result is in the spool, so deleting its app loses nothing, whoever it belongs to. */
static struct app app_from_json(const struct invocation *call, const json_t *json)
{
	struct arena *a = call->arena;
	struct app app = { .leftover = { "app", json_text_at(json, "id"), NULL,
		               marathon_record_of(a, call->site, json) } };
	const struct record *own = app.leftover.record;
	struct record labelled = { .backend_data = app.leftover.id,
		.job_dir = json_text_at(json, "labels." MARATHON_LABEL_JOB_DIR) };
	if (!*labelled.job_dir)
		return app;
	if (file_exists(task_file(a, &labelled, 0, "result")) ||
	    (own && (own->ended.count || own->cancelled_epoch_s)))
		app.leftover.why = "its job has ended";
	else
		app.query.record = arena_copy(a, &labelled, sizeof labelled);
	return app;
}

static enum outcome sweep_marathon(const struct invocation *call)
{
	struct arena *a = call->arena;
	struct http_service *marathon = marathon_service(a, call->site, call->diags);
	json_t *listing = marathon ? marathon_list_apps(a, marathon, true, call->diags) : NULL;
	if (!listing)
		return http_failure(marathon);
	struct {
		VECTOR_OF(struct app);
	} apps = { 0 };
	JSON_FOR_EACH (json, json_at(listing, "apps"))
		if (json_at(json, "labels." MARATHON_LABEL_TAG) && is_in_scope(call, json))
			VECTOR_PUSH(a, &apps, app_from_json(call, json));

	struct status_queries queries = { 0 };
	FOR_EACH (app, &apps)
		if (app->query.record)
			VECTOR_PUSH(a, &queries, &app->query);
	if (queries.count)
		marathon_query(a, call->site, &queries);

	enum outcome outcome = OUTCOME_OK;
	FOR_EACH (app, &apps) {
		if (app->query.reports.count && app->query.reports.items[0].is_verdict)
			app->leftover.why = "its job has lost an instance";
		outcome = outcome_combine(
		    outcome, sweep_away(call, marathon, marathon_delete_app, &app->leftover));
	}
	json_decref(listing);
	return outcome;
}

static enum outcome sweep(struct invocation *call)
{
	const struct site *site = call->site;
	if (call->operands.count)
		return usage_error(call, "sweep takes no operands");
	if (!store_check(call->arena, store_of_caller(call->arena, site), call->diags))
		return OUTCOME_TRY_LATER;
	enum outcome outcome =
	    site->mesos_masters.text || !site->marathon_urls.text ? sweep_mesos(call) : OUTCOME_OK;
	return outcome_combine(
	    outcome, site->marathon_urls.text ? sweep_marathon(call) : OUTCOME_OK);
}

const struct command sweep_command = {
	.operands = "",
	.details = "It touches only what cebatch made, and no job that may still be running.",
	.options =
	    (const struct command_option[]){
	        { "all-users", NULL, "Sweep for every account, not only for this one.", 0 },
	        OPTION_QUIET, OPTION_DRY_RUN, OPTION_JSON, { 0 } },
	.cron_period_s = 15 * MINUTE_S,
	.site_need = NEEDS_NO_RULES,
	.run = sweep,
};
