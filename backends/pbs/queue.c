#include "backends/pbs/queue.h"

#include <inttypes.h>
#include <string.h>

#include "backends/pbs/commands.h"
#include "backends/pbs/listing.h"
#include "base/units.h"
#include "store/result.h"

enum {
	IDS_PER_QUERY = 500,
	SIGNAL_BASE = 256,
	EXIT_TERMINATED = 271,
	EXIT_KILLED = 265,
	EXIT_AFTER_TERM = 143
};
enum { TORQUE_OVER_LIMIT = -10, TORQUE_OVER_WALL = -11, TORQUE_OVER_CPU = -12 };
enum {
	OPENPBS_OVER_VMEM = -26,
	OPENPBS_OVER_MEM = -27,
	OPENPBS_OVER_CPU = -28,
	OPENPBS_OVER_WALL = -29
};

struct state_reader {
	bool is_openpbs;
	bool is_history;
	struct query_batch *batch;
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
	struct arena *a = r->batch->arena;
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
	if (code == EXIT_TERMINATED || code == EXIT_KILLED ||
	    (code == EXIT_AFTER_TERM && record->is_shared)) {
		const char *limit =
		    r->is_openpbs ? NULL : reason_of_deletion(r->batch->arena, record, job);
		if (limit && !record->cancelled_epoch_s)
			return report_of_verdict(STATE_FAILED, limit);
		/* The wrapper catches SIGTERM, so this code is the server's own mark of a qdel. */
		if (code == EXIT_TERMINATED)
			return report_of_verdict(STATE_CANCELLED, REASON_DELETED);
		return report_of_kill(
		    record, (int)(code > SIGNAL_BASE ? code - SIGNAL_BASE / 2 : code));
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
	/* An array's own line only sums up its tasks, unless it holds them all. */
	bool is_array_itself = strstr(job->id, "[]");
	if (is_array_itself && *job->state == 'H')
		r->held_array = arena_strdup(r->batch->arena, job->number);
	/* A finished task of a live OpenPBS array shows no exit status unless history is on. */
	bool says_nothing = is_array_itself ? !strpbrk(job->state, "QHW")
	                                    : *job->state == 'X' && !*exit_status_of(job);
	FOR_EACH (query, batch_queries_about(r->batch, job->number)) {
		if (!query_is_about(*query, job, r->is_history) || says_nothing)
			continue;
		struct task_report report = report_of_listed_job(r, (*query)->record, job);
		if (report.status.state == STATE_PENDING &&
		    string_equals(job->number, r->held_array))
			report.status.state = STATE_HELD;
		query_add_report(r->batch->arena, *query, job, report);
	}
}

/* Only a job that has ended needs the dialect. */
void pbs_take_state(void *batch, const struct listed_job *job)
{
	take_state(&(struct state_reader){ .batch = batch }, job);
}

static int64_t count_listed_tasks(const struct status_query *query)
{
	int64_t count = 0;
	FOR_EACH (report, &query->reports)
		count = larger_of(count,
		    report->task == EVERY_TASK ? query->record->task_count : report->task + 1);
	return count;
}

/* Torque lists an array, though not with -t, before it has created the tasks. */
static void take_array(void *context, const struct listed_job *job)
{
	struct state_reader *r = context;
	if (!strstr(job->id, "[]") || *job->state == 'C')
		return;
	FOR_EACH (query, batch_queries_about(r->batch, job->number)) {
		struct task_report report = { count_listed_tasks(*query),
			.status.state = *job->state == 'H' ? STATE_HELD : STATE_PENDING,
			.is_guess = true };
		for (bool is_ours = query_is_about(*query, job, false);
		     is_ours && report.task < (*query)->record->task_count; report.task++)
			VECTOR_PUSH(r->batch->arena, &(*query)->reports, report);
	}
}

static void answer_queries(struct arena *a, const struct site *site,
    const struct status_queries *queries, enum listing_kind kind)
{
	struct query_batches batches = queries_in_batches(a, queries, IDS_PER_QUERY);
	FOR_EACH (batch, &batches) {
		struct state_reader reader = { pbs_is_openpbs(site), kind == LIST_ENDED, *batch,
			NULL };
		struct listing listing = { site, kind,
			.take = kind == LIST_HIDDEN ? take_array : take_state, .context = &reader };
		struct child_result reply;
		FOR_EACH (query, &(*batch)->queries)
			strings_add(a, &listing.ids, pbs_job_argument(a, (*query)->record));
		if (!pbs_list_jobs(a, &listing, &reply))
			queries_fail(&(*batch)->queries, reply.words);
	}
}

void pbs_query(struct arena *a, const struct site *site, const struct status_queries *queries)
{
	struct status_queries young_arrays = { 0 };
	answer_queries(a, site, queries, LIST_STATES);
	FOR_EACH (query, queries)
		if (!pbs_is_openpbs(site) && !(*query)->failure &&
		    (*query)->record->task_count > 1 &&
		    count_listed_tasks(*query) < (*query)->record->task_count)
			VECTOR_PUSH(a, &young_arrays, *query);
	answer_queries(a, site, &young_arrays, LIST_HIDDEN);
}

int64_t pbs_count_created_tasks(
    struct arena *a, const struct site *site, const struct record *record)
{
	struct status_query *query = &(struct status_query){ .record = record };
	pbs_query(a, site, &(struct status_queries){ &query, 1, 1 });
	FOR_EACH (report, &query->reports)
		if (report->is_guess)
			return report->task;
	return record->task_count;
}

void pbs_query_accounting(
    struct arena *a, const struct site *site, const struct status_queries *queries)
{
	if (pbs_is_openpbs(site))
		answer_queries(a, site, queries, LIST_ENDED);
}
