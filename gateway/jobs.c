#include "gateway/jobs.h"

#include <inttypes.h>
#include <string.h>

#include "gateway/credentials.h"
#include "gateway/node.h"
#include "gateway/registry.h"
#include "gateway/staging.h"
#include "jobs/control.h"
#include "jobs/settle.h"
#include "store/result.h"
#include "store/store.h"

/* BLAH reads a status line into 1024 bytes. */
enum { STRING_MAX_BYTES = 250 };

static void find_record(struct arena *a, const struct store *store, struct gateway_job *job)
{
	struct diags problems = { .arena = a };
	struct record *record = NULL;
	enum outcome outcome = record_for_id(a, store, job->id, &record, &problems);
	job->is_malformed = record ? !is_batch_system(record->backend) : outcome == OUTCOME_USAGE;
	if (job->is_malformed)
		job->problem = arena_printf(a, "Malformed jobId %s", string_excerpt(a, job->id));
	else if (!record)
		job->problem = diags_summary(&problems);
	else
		job->status.record = record;
}

/* Why the job failed, if its exit code does not say it all. */
static const char *failure_reason(struct arena *a, const struct task_status *whole)
{
	int code = whole->has_exit_code ? whole->exit_code : 0;
	return whole->state == STATE_FAILED && !string_equals(whole->reason, reason_exit(a, code))
	    ? whole->reason
	    : NULL;
}

static void set_blah_state(struct arena *a, const struct site *site, struct gateway_job *job)
{
	static const enum blah_status numbers[] = {
		[STATE_PENDING] = BLAH_IDLE,
		[STATE_HELD] = BLAH_HELD,
		[STATE_RUNNING] = BLAH_RUNNING,
		[STATE_DONE] = BLAH_COMPLETED,
		[STATE_FAILED] = BLAH_COMPLETED,
		[STATE_CANCELLED] = BLAH_REMOVED,
	};
	const struct job_status *status = &job->status;
	struct diags problems = { .arena = a };
	job->number = numbers[status->whole.state];
	/* Gateways give up on a job after a few errors, and its accounting is only late. */
	if (!job->number && !status->has_failed_query && !status->whole.is_stuck &&
	    status->record->missing_epoch_s)
		job->number = BLAH_RUNNING;
	if (!job->number)
		job->problem = status->whole.reason ? status->whole.reason : "the job is unknown";
	if (!job_state_is_final(status->whole.state)) {
		credentials_follow_origin(a, site, status->record);
		return;
	}
	credentials_unlink_for_blah(a, status->record);
	if (!staging_deliver(a, site, status, &problems)) {
		job->number = BLAH_UNKNOWN;
		job->problem = diags_summary(&problems);
		return;
	}
	if (failure_reason(a, &status->whole))
		node_explain(a, status->record, status->whole.reason);
	if (status->whole.is_settled && status->whole.has_result)
		node_tidy(a, status->record);
}

static struct gateway_job *find_jobs(struct arena *a, const struct site *site,
    const struct strings *ids, struct listing_cache *listings)
{
	struct gateway_job *jobs = arena_alloc(a, ids->count * sizeof *jobs);
	struct job_status *statuses = arena_alloc(a, ids->count * sizeof *statuses);
	const struct store *store = store_of_caller(a, site);
	struct diags problems = { .arena = a };
	bool is_usable = store_check(a, store, &problems);
	size_t count = 0;
	for (size_t i = 0; i < ids->count; i++) {
		jobs[i].id = ids->items[i];
		find_record(a, store, &jobs[i]);
		if (jobs[i].status.record && !is_usable)
			jobs[i] =
			    (struct gateway_job){ jobs[i].id, .problem = diags_summary(&problems) };
		jobs[i].status.listings = listings;
		if (jobs[i].status.record)
			statuses[count++] = jobs[i].status;
	}
	jobs_settle(a, site, statuses, count);
	for (size_t i = 0; i < ids->count; i++) {
		if (!jobs[i].status.record)
			continue;
		jobs[i].status = *statuses++;
		set_blah_state(a, site, &jobs[i]);
	}
	return jobs;
}

struct gateway_job *gateway_jobs_poll(
    struct arena *a, const struct site *site, const struct strings *ids)
{
	struct listing_cache *listings = ARENA_NEW(a, struct listing_cache);
	*listings =
	    (struct listing_cache){ site->gateway_status_seconds.number, .by_server.arena = a };
	return find_jobs(a, site, ids, listings->max_age_s ? listings : NULL);
}

static const char *string_attribute(struct arena *a, const char *name, const char *text)
{
	char *plain = arena_strndup(a, text, strnlen(text, STRING_MAX_BYTES));
	for (char *c = plain; *c; c++)
		if (*c < ' ' || *c > '~' || strchr("\"\\=", *c))
			*c = '_';
	return arena_printf(a, "%s=\"%s\"", name, plain);
}

static void add_usage(struct arena *a, const struct record *record, struct strings *attributes)
{
	struct node_usage usage;
	if (!node_read_usage(a, record, &usage))
		return;
	strings_add(a, attributes, arena_printf(a, "RemoteUserCpu=%" PRId64, usage.user_cpu_s));
	strings_add(a, attributes, arena_printf(a, "RemoteSysCpu=%" PRId64, usage.system_cpu_s));
	if (usage.memory_kib)
		strings_add(a, attributes, arena_printf(a, "ImageSize=%" PRId64, usage.memory_kib));
}

struct strings gateway_job_attributes(struct arena *a, const struct gateway_job *job, bool has_host)
{
	const struct task_status *whole = &job->status.whole;
	struct strings attributes = { 0 };
	strings_add(
	    a, &attributes, string_attribute(a, "BatchJobId", job->status.record->native_id));
	strings_add(a, &attributes, arena_printf(a, "JobStatus=%d", job->number));
	if (job->number == BLAH_COMPLETED) {
		/* A job may fail without a code of its own, or after its program exited with 0. */
		int code = whole->has_exit_code ? whole->exit_code : 0;
		strings_add(a, &attributes,
		    arena_printf(
		        a, "ExitCode=%d", whole->state == STATE_FAILED && !code ? 1 : code));
		if (failure_reason(a, whole))
			strings_add(
			    a, &attributes, string_attribute(a, "ExitReason", whole->reason));
	}
	if (job->number == BLAH_HELD)
		strings_add(a, &attributes,
		    string_attribute(a, "HoldReason",
		        whole->reason ? whole->reason : "held in the batch system"));
	add_usage(a, job->status.record, &attributes);
	if (has_host && whole->host)
		strings_add(a, &attributes, string_attribute(a, "WorkerNode", whole->host));
	return attributes;
}

/* CREAM resumes only a job that it has seen held, and BUpdaterSLURM takes a held job for idle. */
static const char *tell_registry(
    struct arena *a, const struct site *site, const struct gateway_job *job, enum action action)
{
	const struct record *record = job->status.record;
	if (action == ACTION_CANCEL || !site->gateway_job_registry.text || !record->key)
		return NULL;
	const char *problem =
	    registry_set_status(a, site, record, action == ACTION_HOLD ? BLAH_HELD : BLAH_IDLE);
	if (!problem || action != ACTION_HOLD)
		return NULL; /* the updater sees a released job start */
	if (job->number != BLAH_HELD)
		control_job(a, site, &job->status, ACTION_RELEASE, &(struct diags){ .arena = a });
	return arena_printf(a, "the hold cannot be written to BLAH's registry: %s", problem);
}

static const char *why_not(struct arena *a, const struct gateway_job *job, enum action action)
{
	if (!job->status.record)
		return job->problem;
	if (action == ACTION_HOLD && job->number == BLAH_RUNNING)
		return arena_printf(a, "%s has started, so it cannot be held", job->id);
	if (action == ACTION_RELEASE && (job->number == BLAH_IDLE || job->number == BLAH_RUNNING))
		return arena_printf(a, "%s is not held", job->id);
	return NULL;
}

struct gateway_job *gateway_jobs_control(
    struct arena *a, const struct site *site, const struct strings *ids, enum action action)
{
	struct gateway_job *jobs = find_jobs(a, site, ids, NULL);
	struct job_order *orders = arena_alloc(a, ids->count * sizeof *orders);
	struct job_orders wanted = { 0 };
	for (size_t i = 0; i < ids->count; i++) {
		orders[i] = (struct job_order){ &jobs[i].status, .problems.arena = a };
		jobs[i].order_failure = why_not(a, &jobs[i], action);
		if (!jobs[i].order_failure &&
		    !(action == ACTION_HOLD && jobs[i].number == BLAH_HELD))
			VECTOR_PUSH(a, &wanted, &orders[i]);
	}
	control_jobs(a, site, &wanted, action);
	for (size_t i = 0; i < ids->count; i++)
		if (!jobs[i].order_failure)
			jobs[i].order_failure = orders[i].outcome == OUTCOME_OK
			    ? tell_registry(a, site, &jobs[i], action)
			    : diags_summary(&orders[i].problems);
	return jobs;
}

const char *gateway_ping(struct arena *a, const struct site *site, const char *batch_system)
{
	if (!is_batch_system(batch_system))
		return arena_printf(
		    a, "there is no batch system %s", string_excerpt(a, batch_system));
	return backend_ping(a, site, backend_named(batch_system));
}
