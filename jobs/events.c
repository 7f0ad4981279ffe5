#include "jobs/events.h"

#include <stdlib.h>
#include <syslog.h>
#include <unistd.h>

#include "base/moment.h"
#include "store/refusals.h"

#define JOB_EVENTS "submitted refused unsure cancelled held released ended corrected"

const char *action_participle(enum action action)
{
	static const char *const words[] = { "cancelled", "held", "released" };
	return words[action];
}

const char *event_actor(const struct site *site)
{
	return site->relay ? site->relay->actor : caller_user(site->caller);
}

void event_log(const struct site *site, const char *event, struct pairs *fields)
{
	pairs_set(fields, "actor", event_actor(site));
	/* Any other account could set this variable itself. */
	if (geteuid() == 0)
		pairs_set(fields, "sudo_user", getenv("SUDO_USER"));
	const char *line = arena_printf(fields->arena, "%s %s", event, pairs_for_log(fields));
	if (site->relay) {
		site->relay->pass_on(site->relay->context, line);
		return;
	}
	openlog("cebatch", LOG_PID, LOG_USER);
	syslog(LOG_INFO, "%s", line);
	closelog();
}

const char *event_read(const char *line, struct pairs *fields)
{
	const char *event = arena_strndup(fields->arena, line, strcspn(line, " "));
	return string_is_one_of(event, JOB_EVENTS) && !pairs_read(fields, line + strlen(event))
	    ? event
	    : NULL;
}

void event_add_origin(struct pairs *fields, const struct provenance *origin)
{
	pairs_set(fields, "vo", origin->vo);
	pairs_set(fields, "vo_source", origin->vo_source);
	pairs_set(fields, "subject", origin->subject);
	pairs_set(fields, "subject_source", origin->subject_source);
	if (origin->fqans.count)
		pairs_set(fields, "fqans", strings_join(fields->arena, &origin->fqans, ","));
	pairs_set(fields, "token_issuer", origin->token_issuer);
	pairs_set(fields, "token_subject", origin->token_subject);
	pairs_set(fields, "token_source", origin->token_source);
	pairs_set(fields, "gateway", origin->gateway);
	pairs_set(fields, "gateway_id", origin->gateway_id);
}

/* Every line about a job starts with these, and the VO keeps its place when it is filled in. */
static struct pairs first_fields(
    struct arena *a, const struct site *site, const char *key, const char *id)
{
	struct pairs fields = { .arena = a };
	pairs_set(&fields, "key", key ? key : "-");
	pairs_set(&fields, "user", caller_user(site->caller));
	pairs_set(&fields, "vo", "-");
	pairs_set(&fields, "id", id);
	return fields;
}

static void log_about(
    const struct site *site, const char *event, const struct record *record, struct pairs *fields)
{
	pairs_set(fields, "queue", record->queue);
	event_add_origin(fields, &record->origin);
	event_log(site, event, fields);
}

void event_log_submission(struct arena *a, const struct site *site, const struct record *record)
{
	struct pairs fields = first_fields(a, site, record->key, record_id(a, record));
	pairs_set_number(&fields, "cores", record->cores);
	pairs_set_number(&fields, "gpus", record->gpus);
	pairs_set_number(&fields, "wall_s", record->wall_s);
	pairs_set_number(&fields, "cpu_s", record->cpu_s);
	pairs_set_number(&fields, "ram_mib", record->ram_mib);
	pairs_set_number(&fields, "vmem_mib", record->vmem_mib);
	pairs_set_number(&fields, "tasks", record_task_total(record));
	log_about(site, "submitted", record, &fields);
}

void event_log_refusal(const struct site *site, const char *key, const struct provenance *origin,
    enum outcome outcome, const struct diags *d)
{
	struct arena *a = d->arena;
	struct pairs fields = first_fields(a, site, key, NULL);
	pairs_set_number(&fields, "status", outcome);
	FOR_EACH (diag, d)
		if (diag->severity == SEVERITY_ERROR && !pairs_get(&fields, "code"))
			pairs_set(&fields, "code", diag->code);
	event_add_origin(&fields, origin);
	pairs_set(&fields, "reason", diags_summary(d));
	event_log(site, outcome == OUTCOME_UNKNOWN ? "unsure" : "refused", &fields);
	if (outcome != OUTCOME_UNKNOWN)
		refusals_add(a, store_of_caller(a, site));
}

static void add_hosts(struct pairs *fields, const struct record *record)
{
	if (record->hosts.count)
		pairs_set(fields, "host", strings_join(fields->arena, &record->hosts, ","));
}

void event_log_order(
    struct arena *a, const struct site *site, const struct record *record, enum action action)
{
	struct pairs fields = first_fields(a, site, record->key, record_id(a, record));
	add_hosts(&fields, record);
	log_about(site, action_participle(action), record, &fields);
}

void event_log_end(struct arena *a, const struct site *site, const struct job_status *job)
{
	const struct record *record = job->record;
	struct pairs fields = first_fields(a, site, record->key, record_id(a, record));
	pairs_set(&fields, "state", job_state_name(job->whole.state));
	if (job->whole.has_exit_code)
		pairs_set_number(&fields, "exit_code", job->whole.exit_code);
	add_hosts(&fields, record);
	if (record->run.started_epoch_s)
		pairs_set(&fields, "started", moment_utc(a, record->run.started_epoch_s));
	pairs_set(&fields, "finished", moment_utc(a, record->run.finished_epoch_s));
	pairs_set(&fields, "reason", job->whole.reason);
	log_about(site, record->has_just_ended ? "ended" : "corrected", record, &fields);
}
