/*
 * What comes back: the output of qsub, qstat, qacct, squeue and the rest, stored records, and the
 * wrapper's results. The first byte chooses the reader, and the rest is the text.
 */
#include <string.h>

#include "backends/common/commands.h"
#include "store/record_json.h"
#include "store/result.h"
#include "tests/fuzz/fuzz.h"
#include "translators/policy/rule_check.h"

/* libFuzzer leaves no other way to reach the stand-ins. */
static const char *reply; /* NOLINT(*-avoid-non-const-global-variables) */

/* After a form feed comes standard error, and then the command has failed. */
struct child_result answer(struct arena *a, const struct child *child) STANDS_IN_FOR(child_run);
struct child_result answer(struct arena *a, const struct child *child)
{
	size_t length = strcspn(reply, "\f");
	struct child_result result = { .exit_code = reply[length] != '\0',
		.out = child->consume ? "" : arena_strndup(a, reply, length),
		.err = reply + length,
		.words = reply + length };
	if (child->consume && child->consume(child->consumer, reply, length / 2))
		child->consume(child->consumer, reply + length / 2, length - length / 2);
	return result;
}

char *stored_file(struct arena *a) STANDS_IN_FOR(file_read);
char *stored_file(struct arena *a)
{
	return arena_strdup(a, reply);
}

static struct record example_record(int64_t task_count)
{
	return (struct record){ .key = "key",
		.tag = "tag",
		.native_id = "7",
		.job_dir = "/job",
		.task_count = task_count,
		.wall_s = 60,
		.cpu_s = 60,
		.vmem_mib = 100 };
}

static void query_scheduler(struct arena *a, const char *name, const char *dialect)
{
	const struct backend *backend = backend_named(name);
	struct diags d = { .arena = a };
	struct strings settings = { 0 };
	strings_add(a, &settings, arena_printf(a, "pbs.dialect=%s", dialect));
	const struct site *site = policy_load_site(a, NULL, &settings, &d);
	struct record job = example_record(0);
	struct record array = example_record(3);
	job.backend = name;
	struct status_query *both[] = { &(struct status_query){ .record = &job },
		&(struct status_query){ .record = &array } };

	backend->query(a, site, &(struct status_queries){ both, COUNT_OF(both), COUNT_OF(both) });
	backend->query_accounting(a, site, &(struct status_queries){ both + 1, 1, 1 });
	FOR_EACH (report, &both[1]->reports) {
		REQUIRE(report->task >= EVERY_TASK);
		REQUIRE(report->status.state != STATE_DONE || !report->status.exit_code);
		string_as_utf8(a, report->status.reason);
		string_as_utf8(a, report->status.host);
	}
	backend->control(a, site, &job, ACTION_CANCEL, &d);
	backend->find(a, site, &job, &(struct name_set){ .arena = a }, &d);
	struct child_result result = answer(a, &(struct child){ 0 });
	if (outcome_of_submission(a, &result, &(struct failure_signs){ 0 }, &job, &d) == OUTCOME_OK)
		REQUIRE(strspn(job.native_id, DIGITS) && !strpbrk(job.native_id, BLANKS "/+"));
	fuzz_print(&d);
}

/* What can be read can be written, and reads back the same. */
static void read_record(struct arena *a)
{
	const char *problem = NULL;
	const struct record *record = record_from_json(a, reply, &problem);
	REQUIRE(record || problem);
	if (!record)
		return;
	record_id(a, record);
	const char *json = record_to_json(a, record);
	record = record_from_json(a, json, &problem);
	REQUIRE(record && string_equals(json, record_to_json(a, record)));
}

static void read_result(struct arena *a)
{
	struct record record = example_record(0);
	struct task_status status = result_read(a, &record, 0).status;
	REQUIRE(status.state != STATE_DONE || (status.has_exit_code && !status.exit_code));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!size)
		return 0;
	struct arena *a = arena_new();
	reply = fuzz_source(a, data + 1, size - 1)->text;
	if (*data == 'g')
		query_scheduler(a, "sge", "torque");
	else if (*data == 't' || *data == 'o')
		query_scheduler(a, "pbs", *data == 't' ? "torque" : "openpbs");
	else if (*data == 's')
		query_scheduler(a, "slurm", "torque");
	else if (*data == 'j')
		read_record(a);
	else
		read_result(a);
	arena_free(a);
	return 0;
}
