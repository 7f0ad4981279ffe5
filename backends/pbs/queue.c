#include "backends/pbs/queue.h"

#include <inttypes.h>
#include <string.h>

#include "backends/pbs/commands.h"
#include "backends/pbs/listing.h"
#include "base/units.h"
#include "store/result.h"

enum { IDS_PER_QUERY = 500, SIGNAL_BASE = 256, EXIT_TERMINATED = 271, EXIT_KILLED = 265 };
enum { TORQUE_OVER_LIMIT = -10, TORQUE_OVER_WALL = -11, TORQUE_OVER_CPU = -12 };
enum {
	OPENPBS_OVER_VMEM = -26,
	OPENPBS_OVER_MEM = -27,
	OPENPBS_OVER_CPU = -28,
	OPENPBS_OVER_WALL = -29
};

struct state_reader {
	bool is_openpbs;
	struct query_batch batch;
	const char *held_array; /* its waiting tasks follow it, and OpenPBS shows them as queued */
};

static const char *exit_status_of(const struct listed_job *job)
{
	const char *of_torque = config_value(&job->attributes, "exit_status");
	return of_torque ? of_torque : config_text(&job->attributes, "Exit_status");
}

static bool has_reached(const char *used, int64_t limit_s)
{
	int64_t used_s;
	return limit_s && parse_duration_s(used, &used_s) && used_s >= limit_s;
}

static const char *reason_of_failure(const struct state_reader *r, const struct record *record,
    const struct listed_job *job, int64_t code)
{
	struct arena *a = r->batch.arena;
	/* Torque 2 has one code for all limits; Torque 6 keeps it for memory. */
	bool is_any_limit = !r->is_openpbs && code == TORQUE_OVER_LIMIT;
	if (code == (r->is_openpbs ? OPENPBS_OVER_WALL : TORQUE_OVER_WALL) ||
	    (is_any_limit &&
	        has_reached(
	            config_text(&job->attributes, "resources_used.walltime"), record->wall_s)))
		return reason_wall_time(a, record);
	if (code == (r->is_openpbs ? OPENPBS_OVER_CPU : TORQUE_OVER_CPU) ||
	    (is_any_limit &&
	        has_reached(config_text(&job->attributes, "resources_used.cput"), record->cpu_s)))
		return reason_cpu_time(a, record);
	if (is_any_limit)
		return *config_text(&job->attributes, "resources_used.walltime")
		    ? reason_memory(a, record->vmem_mib)
		    : "killed at a limit on wall time, CPU time or memory";
	if (r->is_openpbs && (code == OPENPBS_OVER_VMEM || code == OPENPBS_OVER_MEM))
		return reason_memory(
		    a, code == OPENPBS_OVER_MEM ? record->ram_mib : record->vmem_mib);
	return arena_printf(a, "PBS could not run it (exit status %" PRId64 ")", code);
}

/* Torque 2 lists each core of one host too: wn02/1+wn02/0. */
static bool spans_hosts(const char *exec_host)
{
	size_t first_length = strcspn(exec_host, "/") + 1;
	for (const char *plus = strchr(exec_host, '+'); plus; plus = strchr(plus + 1, '+'))
		if (strncmp(plus + 1, exec_host, first_length) != 0)
			return true;
	return false;
}

/* Maui at the wall time, and Torque at the memory of several hosts, kill just as qdel does. */
static const char *reason_of_deletion(
    struct arena *a, const struct record *record, const struct listed_job *job)
{
	int64_t used_bytes;
	int64_t granted_bytes;
	if (has_reached(config_text(&job->attributes, "resources_used.walltime"), record->wall_s))
		return reason_wall_time(a, record);
	if (record->ram_mib && spans_hosts(config_text(&job->attributes, "exec_host")) &&
	    parse_size_bytes(config_text(&job->attributes, "resources_used.mem"), 1, &used_bytes) &&
	    parse_size_bytes(
	        config_text(&job->attributes, "Resource_List.mem"), 1, &granted_bytes) &&
	    used_bytes > granted_bytes)
		return reason_memory(a, granted_bytes / MIB_BYTES);
	return NULL;
}

static struct task_report report_of_finished_job(
    const struct state_reader *r, const struct record *record, const struct listed_job *job)
{
	int64_t code;
	if (!parse_integer(exit_status_of(job), &code))
		return report_of_verdict(
		    STATE_CANCELLED, "removed from the queue before it started");
	if (code == EXIT_TERMINATED || code == EXIT_KILLED) {
		const char *limit =
		    r->is_openpbs ? NULL : reason_of_deletion(r->batch.arena, record, job);
		if (limit && !record->cancelled_epoch_s)
			return report_of_verdict(STATE_FAILED, limit);
		return report_of_verdict(STATE_CANCELLED, "killed from outside, as qdel does");
	}
	if (code < 0)
		return report_of_verdict(STATE_FAILED, reason_of_failure(r, record, job, code));
	return report_of_exit((int)(code > SIGNAL_BASE ? code - SIGNAL_BASE / 2 : code));
}

static struct task_report report_of_listed_job(
    const struct state_reader *r, const struct record *record, const struct listed_job *job)
{
	struct task_report report = { .status.state = STATE_PENDING };
	if (strpbrk(job->state, "CFX"))
		report = report_of_finished_job(r, record, job);
	else if (strpbrk(job->state, "RESU"))
		report.status = (struct task_status){ .state = STATE_RUNNING,
			.reason = strpbrk(job->state, "SU") ? "suspended" : NULL };
	else if (*job->state == 'H')
		report.status = (struct task_status){ .state = STATE_HELD,
			.is_stuck = strstr(job->reason, "too many failed attempts") };
	if (report.status.state <= STATE_HELD && *job->reason)
		report.status.reason = job->reason;
	return report;
}

static void take_state(void *context, const struct listed_job *job)
{
	struct state_reader *r = context;
	const struct status_queries *queries = batch_queries_about(&r->batch, job->number);
	/* An array's own line only sums up its tasks, unless it holds them all. */
	bool is_array_itself = strstr(job->id, "[]");
	if (is_array_itself && *job->state == 'H')
		r->held_array = arena_strdup(r->batch.arena, job->number);
	if (!queries->count || (is_array_itself && !strpbrk(job->state, "QHW")))
		return;
	/* A finished task of a live OpenPBS array shows no exit status unless history is on. */
	if (*job->state == 'X' && !*exit_status_of(job))
		return;
	struct task_report report = report_of_listed_job(r, queries->items[0]->record, job);
	if (report.status.state == STATE_PENDING && string_equals(job->number, r->held_array))
		report.status.state = STATE_HELD;
	batch_add_report(&r->batch, job, report);
}

static void answer_queries(struct arena *a, const struct site *site,
    const struct status_queries *queries, enum listing_kind kind)
{
	struct state_reader reader = { .is_openpbs = pbs_is_openpbs(site) };
	for (size_t next = 0;
	     queries_next_batch(a, queries, IDS_PER_QUERY, &next, &reader.batch);) {
		struct listing listing = { site, kind, .take = take_state, .context = &reader };
		struct child_result reply;
		FOR_EACH (query, &reader.batch.queries)
			strings_add(a, &listing.ids, pbs_job_argument(a, (*query)->record));
		if (!pbs_list_jobs(a, &listing, &reply))
			queries_fail(&reader.batch.queries, reply.words);
	}
}

void pbs_query(struct arena *a, const struct site *site, const struct status_queries *queries)
{
	answer_queries(a, site, queries, LIST_STATES);
}

void pbs_query_accounting(struct arena *a, const struct site *site, struct status_query *query)
{
	if (pbs_is_openpbs(site))
		answer_queries(a, site, &(struct status_queries){ &query, 1, 1 }, LIST_ENDED);
}
