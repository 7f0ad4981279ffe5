/* What qstat says of jobs. */
#include <string.h>

#include "backends/common/xml_records.h"
#include "backends/sge/sge.h"
#include "base/units.h"

struct listing {
	struct arena *arena;
	struct query_batch batch;
};

static struct task_status status_of_letters(const char *letters)
{
	if (strchr(letters, 'E'))
		return (struct task_status){ .state = STATE_HELD, .is_stuck = true };
	if (!strpbrk(letters, "rtsST"))
		return (struct task_status){ .state = strchr(letters, 'h') ? STATE_HELD
			                                                   : STATE_PENDING };
	struct task_status running = { .state = STATE_RUNNING };
	if (strchr(letters, 'd'))
		running.reason = "being deleted";
	else if (strpbrk(letters, "sST"))
		running.reason = "suspended";
	return running;
}

static void take_job(void *context, const struct xml_record *job)
{
	struct listing *listing = context;
	const char *number = xml_record_text(job, "JB_job_number");
	const char *letters = xml_record_text(job, "state");
	if (strchr(letters, 'z')) {
		FOR_EACH (query, batch_queries_about(&listing->batch, number))
			(*query)->has_left = true;
		return;
	}
	if (!batch_queries_about(&listing->batch, number)->count)
		return;

	struct task_report report = { .status = status_of_letters(letters) };
	const char *at_host = strchr(xml_record_text(job, "queue_name"), '@');
	if (at_host)
		report.status.host = arena_strdup(listing->arena, at_host + 1);
	int64_t task_number = 0;
	parse_integer(xml_record_text(job, "tasks"), &task_number);
	batch_add_report(listing->arena, &listing->batch, number, task_number, report);
}

static const char *error_reason(
    struct arena *a, const struct site *site, const struct record *record)
{
	struct child qstat =
	    sge_command(a, site, CHILD_ARGV("qstat", "-j", leading_number(a, record->native_id)));
	const char *line = strstr(child_run(a, &qstat).out, "error reason");
	const char *colon = line ? strchr(line, ':') : NULL;
	const char *words = colon
	    ? string_trim(a, arena_strndup(a, colon + 1, strcspn(colon + 1, "\n")))
	    : "no reason is given";
	return arena_printf(a, "in error state (Eqw): %s", words);
}

static void explain_errors(struct arena *a, const struct site *site, struct status_query *query)
{
	const char *reason = NULL;
	FOR_EACH (report, &query->reports) {
		if (report->status.is_stuck && !reason)
			reason = error_reason(a, site, query->record);
		if (report->status.is_stuck)
			report->status.reason = reason;
	}
}

void sge_query(struct arena *a, const struct site *site, const struct status_queries *queries)
{
	struct listing listing = { .arena = a };
	size_t next = 0;
	if (!queries_next_batch(a, queries, SIZE_MAX, &next, &listing.batch))
		return;
	const char *user = own_user_name(a);
	FOR_EACH (query, queries)
		if (!(*query)->record->key)
			user = "*";

	/* -g d lists each waiting task of an array; z adds the jobs that have just ended. */
	struct child qstat =
	    sge_command(a, site, CHILD_ARGV("qstat", "-xml", "-g", "d", "-s", "prsz", "-u", user));
	qstat.consume = xml_records_feed;
	qstat.consumer = xml_records_open(a, "job_list", take_job, &listing);
	struct child_result result = child_run(a, &qstat);
	/* With the master down, qstat may exit 0 and print a document of another kind. */
	bool is_listing = string_equals(xml_records_close(qstat.consumer), "job_info");

	if (result.exit_code != 0)
		queries_fail(queries, result.words);
	else if (!is_listing)
		queries_fail(
		    queries, arena_printf(a, "%s, but printed no list of jobs", result.words));
	FOR_EACH (query, queries)
		explain_errors(a, site, *query);
}
