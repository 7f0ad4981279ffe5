/* What qstat says of jobs: XML from Torque, text from OpenPBS. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backends/common/xml_records.h"
#include "backends/pbs/pbs.h"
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

struct listing {
	struct arena *arena;
	bool is_openpbs;
	struct query_batch batch;
	const char *held_array; /* its waiting tasks follow it, and OpenPBS shows them as queued */
};

struct listed {
	const char *id;
	const char *state;
	const char *exit_status;
	const char *exec_host;
	const char *comment;
	const char *used_wall;
	const char *used_cpu;
	const char *used_ram;
	const char *granted_ram; /* over all hosts */
};

static bool has_reached(const char *used, int64_t limit_s)
{
	int64_t used_s;
	return limit_s && parse_duration_s(used, &used_s) && used_s >= limit_s;
}

static const char *reason_of_failure(
    const struct listing *l, const struct record *record, const struct listed *job, int64_t code)
{
	struct arena *a = l->arena;
	/* Torque 2 has one code for all limits; Torque 6 keeps it for memory. */
	bool is_any_limit = !l->is_openpbs && code == TORQUE_OVER_LIMIT;
	if (code == (l->is_openpbs ? OPENPBS_OVER_WALL : TORQUE_OVER_WALL) ||
	    (is_any_limit && has_reached(job->used_wall, record->wall_s)))
		return reason_wall_time(a, record);
	if (code == (l->is_openpbs ? OPENPBS_OVER_CPU : TORQUE_OVER_CPU) ||
	    (is_any_limit && has_reached(job->used_cpu, record->cpu_s)))
		return reason_cpu_time(a, record);
	if (is_any_limit)
		return *job->used_wall ? reason_memory(a, record->vmem_mib)
		                       : "killed at a limit on wall time, CPU time or memory";
	if (l->is_openpbs && (code == OPENPBS_OVER_VMEM || code == OPENPBS_OVER_MEM))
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
    struct arena *a, const struct record *record, const struct listed *job)
{
	int64_t used_bytes;
	int64_t granted_bytes;
	if (has_reached(job->used_wall, record->wall_s))
		return reason_wall_time(a, record);
	if (record->ram_mib && spans_hosts(job->exec_host) &&
	    parse_size_bytes(job->used_ram, 1, &used_bytes) &&
	    parse_size_bytes(job->granted_ram, 1, &granted_bytes) && used_bytes > granted_bytes)
		return reason_memory(a, granted_bytes / MIB_BYTES);
	return NULL;
}

static struct task_report report_of_finished_job(
    const struct listing *l, const struct record *record, const struct listed *job)
{
	int64_t code;
	if (!parse_integer(job->exit_status, &code))
		return report_of_verdict(
		    STATE_CANCELLED, "removed from the queue before it started");
	if (code == EXIT_TERMINATED || code == EXIT_KILLED) {
		const char *limit = reason_of_deletion(l->arena, record, job);
		if (limit && !record->cancelled_epoch_s)
			return report_of_verdict(STATE_FAILED, limit);
		return report_of_verdict(STATE_CANCELLED, "killed from outside, as qdel does");
	}
	if (code < 0)
		return report_of_verdict(STATE_FAILED, reason_of_failure(l, record, job, code));
	return report_of_exit((int)(code > SIGNAL_BASE ? code - SIGNAL_BASE / 2 : code));
}

static struct task_report report_of_listed_job(
    const struct listing *l, const struct record *record, const struct listed *job)
{
	struct task_report report = { .status.state = STATE_PENDING };
	if (strpbrk(job->state, "CFX"))
		report = report_of_finished_job(l, record, job);
	else if (strpbrk(job->state, "RESU"))
		report.status = (struct task_status){ .state = STATE_RUNNING,
			.reason = strpbrk(job->state, "SU") ? "suspended" : NULL };
	else if (*job->state == 'H')
		report.status = (struct task_status){ .state = STATE_HELD,
			.is_stuck = strstr(job->comment, "too many failed attempts") };
	if (report.status.state <= STATE_HELD && *job->comment)
		report.status.reason = arena_strdup(l->arena, job->comment);
	if (*job->exec_host)
		report.status.host =
		    arena_strndup(l->arena, job->exec_host, strcspn(job->exec_host, "/"));
	return report;
}

static void take_listed(struct listing *l, const struct listed *job)
{
	const char *number = leading_number(l->arena, job->id);
	const struct status_queries *queries = batch_queries_about(&l->batch, number);
	const char *index = job->id + strlen(number);
	int64_t task_number = *index == '[' ? strtoll(index + 1, NULL, 10) : 0;
	/* An array's own line only sums up its tasks, unless it holds them all. */
	bool is_array_itself = string_starts_with(index, "[]");
	if (is_array_itself && *job->state == 'H')
		l->held_array = number;
	if (!queries->count || (is_array_itself && !strpbrk(job->state, "QHW")))
		return;
	/* A finished task of a live OpenPBS array shows no exit status unless history is on. */
	if (*job->state == 'X' && !*job->exit_status)
		return;
	struct task_report report = report_of_listed_job(l, queries->items[0]->record, job);
	if (report.status.state == STATE_PENDING && string_equals(number, l->held_array))
		report.status.state = STATE_HELD;
	batch_add_report(l->arena, &l->batch, number, task_number, report);
}

enum resources { RESOURCES_USED, RESOURCES_GRANTED };

/* resources_used comes before the state, and Resource_List, with the same names, after it. */
static const char *torque_resource(
    const struct xml_record *job, const char *name, enum resources wanted)
{
	enum resources part = RESOURCES_USED;
	FOR_EACH (item, job) {
		if (string_equals(item->element, "job_state"))
			part = RESOURCES_GRANTED;
		if (part == wanted && string_equals(item->element, name))
			return item->text;
	}
	return "";
}

static void take_torque_job(void *context, const struct xml_record *job)
{
	struct listed listed = {
		.id = xml_record_text(job, "Job_Id"),
		.state = xml_record_text(job, "job_state"),
		.exit_status = xml_record_text(job, "exit_status"),
		.exec_host = xml_record_text(job, "exec_host"),
		.comment = xml_record_text(job, "comment"),
		.used_wall = torque_resource(job, "walltime", RESOURCES_USED),
		.used_cpu = torque_resource(job, "cput", RESOURCES_USED),
		.used_ram = torque_resource(job, "mem", RESOURCES_USED),
		.granted_ram = torque_resource(job, "mem", RESOURCES_GRANTED),
	};
	take_listed(context, &listed);
}

/* Torque prints one document for each id. */
static bool read_torque(struct listing *l, const char *text)
{
	static const char closing[] = "</Data>";
	text = string_as_utf8(l->arena, text);
	while (*(text += strspn(text, BLANKS))) {
		const char *end = strstr(text, closing);
		size_t length = end ? (size_t)(end - text) + strlen(closing) : strlen(text);
		struct xml_records *records = xml_records_open(l->arena, "Job", take_torque_job, l);
		xml_records_feed(records, text, length);
		if (!string_equals(xml_records_close(records), "Data"))
			return false;
		text += length;
	}
	return true;
}

static bool read_openpbs(struct listing *l, const char *text)
{
	struct pbs_listing jobs = pbs_listing_parse(l->arena, text);
	FOR_EACH (job, &jobs)
		take_listed(l,
		    &(struct listed){
		        .id = job->id,
		        .state = pbs_listed_value(job, "job_state"),
		        .exit_status = pbs_listed_value(job, "Exit_status"),
		        .exec_host = pbs_listed_value(job, "exec_host"),
		        .comment = pbs_listed_value(job, "comment"),
		        .used_wall = "",
		        .used_cpu = "",
		        .used_ram = "",
		        .granted_ram = "",
		    });
	return jobs.count || !text[strspn(text, BLANKS)];
}

/* qstat fails if any one id is gone, yet prints the rest. Any other complaint is a real failure. */
static bool has_answered(struct arena *a, const struct child_result *result)
{
	struct strings complaints = strings_split(a, result->err, "\r\n");
	if (result->exit_code == 0)
		return true;
	FOR_EACH (line, &complaints)
		if (!strstr(*line, "Unknown Job Id") && !strstr(*line, "Job has finished") &&
		    !strstr(*line, "job history"))
			return false;
	return result->end == CHILD_EXITED && complaints.count;
}

static void option(struct arena *a, const struct site *site, const struct status_queries *queries,
    const char *command)
{
	struct listing listing = { .arena = a, .is_openpbs = pbs_is_openpbs(site) };
	for (size_t next = 0;
	     queries_next_batch(a, queries, IDS_PER_QUERY, &next, &listing.batch);) {
		struct strings argv = strings_split(a, command, " ");
		FOR_EACH (query, &listing.batch.queries)
			strings_add(a, &argv, pbs_job_argument(a, (*query)->record));
		strings_add(a, &argv, NULL);
		struct child qstat = pbs_command(a, site, argv.items);
		struct child_result result = child_run(a, &qstat);

		if (!has_answered(a, &result))
			queries_fail(&listing.batch.queries, result.words);
		else if (!(listing.is_openpbs ? read_openpbs : read_torque)(&listing, result.out))
			queries_fail(&listing.batch.queries,
			    "qstat printed no list of jobs; is pbs.dialect right?");
	}
}

void pbs_query(struct arena *a, const struct site *site, const struct status_queries *queries)
{
	/* -x means XML to Torque. To OpenPBS it means history, and shows nothing where that is off.
	 */
	option(a, site, queries, pbs_is_openpbs(site) ? "qstat -t -f" : "qstat -t -x");
}

void pbs_query_accounting(struct arena *a, const struct site *site, struct status_query *query)
{
	if (pbs_is_openpbs(site))
		option(a, site, &(struct status_queries){ &query, 1, 1 }, "qstat -x -t -f");
}
