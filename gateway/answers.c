#include "gateway/answers.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/compat.h"
#include "base/files.h"
#include "base/units.h"
#include "gateway/accounting.h"
#include "gateway/ad.h"
#include "gateway/blah_config.h"
#include "gateway/blahp.h"
#include "gateway/credentials.h"
#include "gateway/jobs.h"
#include "gateway/log.h"
#include "gateway/notifier.h"
#include "gateway/submit.h"
#include "jdl/parse.h"

#define NO_ERROR "0 No\\ error"

enum { NAME, REQUEST_ID, FIRST_PARAMETER, SECOND_PARAMETER };

struct question {
	struct arena *arena;
	struct diags *diags;
	const struct site *site;
	const struct blahp_command *command;
	const char **fields;
	const struct gateway_job *job;
	const char *proxy_copy;
	struct text *receipt; /* if the daemon has asked for one */
};

struct questions {
	VECTOR_OF(struct question);
};

static const char *failure(const struct question *q, int code, const char *why)
{
	return arena_printf(
	    q->arena, "%d %s%s", code, blahp_escape(q->arena, why), q->command->failure_fields);
}

static struct jdl_ad *parse_ad(const struct question *q, const char *text)
{
	return ad_parse(q->arena, text, q->diags);
}

static const char *submit(const struct question *q)
{
	struct arena *a = q->arena;
	struct jdl_ad *ad = parse_ad(q, q->fields[FIRST_PARAMETER]);
	if (!ad)
		return failure(
		    q, 1, arena_printf(a, "Error parsing classad: %s", diags_summary(q->diags)));
	struct attribute_reader r = request_reader(a, q->site, ad, q->diags);
	struct request request = { attribute_text(&r, "GridType").text, ad, NULL, q->proxy_copy,
		false };
	if (!request.batch_system)
		return failure(q, 1, "Missing gridtype in submission classAd");
	if (!attribute_text(&r, "Cmd").text)
		return failure(q, 7, "Cannot parse Cmd attribute in classad");
	if (!is_batch_system(request.batch_system))
		return failure(q, 2, "GridType must be sge, pbs or slurm");
	const struct record *record = gateway_submit(a, q->site, &request, q->diags);
	if (record && q->receipt)
		text_add(q->receipt, accounting_receipt(a, record));
	return record ? arena_printf(a, NO_ERROR " %s", record_id(a, record))
	              : failure(q, 1, diags_summary(q->diags));
}

static const char *as_ad(struct arena *a, struct strings attributes)
{
	return arena_printf(
	    a, "[ %s ]", string_replace(a, strings_join(a, &attributes, "; "), "=", " = "));
}

static const char *status(const struct question *q)
{
	if (!q->job->number)
		return failure(q, q->job->is_malformed ? 255 : 1, q->job->problem);
	return arena_printf(q->arena, "0 No\\ Error %d %s", q->job->number,
	    blahp_escape(
	        q->arena, as_ad(q->arena, gateway_job_attributes(q->arena, q->job, true))));
}

/* Returns NULL, or why the state of one of them cannot be learnt. */
static const char *add_matching_ads(struct arena *a, const struct question *q,
    const struct strings *keys, const struct jdl_node *filter, struct text *ads)
{
	const struct store *store = store_of_caller(a, q->site);
	struct strings ids = { 0 };
	FOR_EACH (key, keys) {
		const struct record *record = record_load(a, store, *key, q->diags);
		if (record && record->native_id)
			strings_add(a, &ids, record_id(a, record));
	}
	const struct gateway_job *jobs = gateway_jobs_poll(a, q->site, &ids);
	for (const struct gateway_job *job = jobs; job < jobs + ids.count; job++) {
		if (job->status.has_failed_query)
			return arena_strdup(q->arena, job->problem);
		if (!job->number)
			continue;
		struct strings attributes = gateway_job_attributes(a, job, true);
		strings_add(a, &attributes,
		    arena_printf(a, "BlahJobId=\"%s\"; CreateTime=%" PRId64 "; UserPrefix=\"%s\"",
		        job->id, job->status.record->submitted_epoch_s, job->status.record->key));
		const char *ad = as_ad(a, attributes);
		struct jdl_scope scope = { .ad = ad_parse(a, ad, &(struct diags){ .arena = a }) };
		struct jdl_evaluator e = { .arena = a, .other = q->site->glue };
		if (scope.ad && jdl_is_true(jdl_evaluate(&e, (struct jdl_bound){ filter, &scope })))
			text_add_item(ads, ";", ad);
	}
	return NULL;
}

static const char *status_of_many(const struct question *q)
{
	enum { BATCH_JOBS = 2000 };
	struct arena *a = q->arena;
	const char *condition =
	    q->command->parameter_count > 1 ? q->fields[FIRST_PARAMETER] : "true";
	const struct jdl_node *filter = jdl_parse_expression(
	    a, span_of_source(source_from_text(a, "request", condition)), q->diags);
	if (!filter)
		return failure(q, 1, diags_summary(q->diags));
	struct strings keys = record_keys(a, store_of_caller(a, q->site));
	struct text ads = { .arena = a };
	for (size_t first = 0; first < keys.count; first += BATCH_JOBS) {
		size_t count = (size_t)smaller_of((int64_t)(keys.count - first), BATCH_JOBS);
		struct arena *scratch = arena_new();
		const char *problem = add_matching_ads(scratch, q,
		    &(struct strings){ keys.items + first, count, count }, filter, &ads);
		arena_free(scratch);
		if (problem)
			return failure(q, 1, problem);
	}
	return arena_printf(
	    a, NO_ERROR " %s", blahp_escape(a, arena_printf(a, "[%s]", text_string(&ads))));
}

static const char *control(const struct question *q)
{
	if (q->job->is_malformed)
		return failure(q, q->command->action == ACTION_CANCEL ? 2 : 255, q->job->problem);
	return q->job->order_failure ? failure(q, 1, q->job->order_failure) : NO_ERROR;
}

static bool has_ended(const struct question *q)
{
	const struct gateway_job *job = gateway_jobs_poll(
	    q->arena, q->site, &(struct strings){ q->fields + FIRST_PARAMETER, 1, 1 });
	return job_state_is_final(job->status.whole.state);
}

/* Any answer but 0 makes HTCondor hold the job, so only a job that is left in need gets one. */
static const char *refresh_proxy(const struct question *q)
{
	struct record *record = NULL;
	record_for_id(q->arena, store_of_caller(q->arena, q->site), q->fields[FIRST_PARAMETER],
	    &record, q->diags);
	const char *path = q->proxy_copy ? q->proxy_copy : q->fields[SECOND_PARAMETER];
	bool is_fine = record &&
	    (credentials_renew(q->arena, q->site, record, path, q->diags) || !record->key ||
	        has_ended(q));
	return is_fine ? "0 Proxy\\ renewed" : failure(q, 1, diags_summary(q->diags));
}

static const char *ping(const struct question *q)
{
	const char *problem = gateway_ping(q->arena, q->site, q->fields[FIRST_PARAMETER]);
	return problem ? failure(q, 1, problem) : NO_ERROR;
}

static const char *host_port(const struct question *q)
{
	struct strings names = blah_config_batch_systems(q->arena, q->site);
	struct text result = { .arena = q->arena };
	text_add(&result, "0");
	FOR_EACH (name, &names) {
		const char *address = notifier_address(q->arena, q->site, *name, q->diags);
		if (!address)
			return failure(q, 1, diags_summary(q->diags));
		text_printf(&result, " %s/%s", *name, address);
	}
	return text_string(&result);
}

const struct blahp_command blahp_commands[] = {
	{ "BLAH_GET_HOSTPORT", 1, "", host_port, .lane = LANE_OTHER },
	{ "BLAH_JOB_CANCEL", 2, "", control, LANE_CONTROL, .action = ACTION_CANCEL },
	{ "BLAH_JOB_HOLD", 2, "", control, LANE_CONTROL, .action = ACTION_HOLD },
	{ "BLAH_JOB_REFRESH_PROXY", 3, "", refresh_proxy, .lane = LANE_OTHER },
	{ "BLAH_JOB_RESUME", 2, "", control, LANE_CONTROL, .action = ACTION_RELEASE },
	{ "BLAH_JOB_SEND_PROXY_TO_WORKER_NODE", 4, "", refresh_proxy, .lane = LANE_OTHER },
	{ "BLAH_JOB_STATUS", 2, " 0 N/A", status, .lane = LANE_STATUS },
	{ "BLAH_JOB_STATUS_ALL", 1, " N/A", status_of_many, LANE_OTHER, .needs_registry = true },
	{ "BLAH_JOB_STATUS_SELECT", 2, " N/A", status_of_many, LANE_OTHER, .needs_registry = true },
	{ "BLAH_JOB_SUBMIT", 2, " N/A", submit, .lane = LANE_SUBMIT },
	{ "BLAH_PING", 2, "", ping, .lane = LANE_OTHER },
	{ 0 },
};

const struct blahp_command *blahp_command_named(const struct site *site, const char *name)
{
	for (const struct blahp_command *command = blahp_commands; command->name; command++)
		if (strcasecmp(command->name, name) == 0)
			return !command->needs_registry || site->gateway_job_registry.text ? command
			                                                                   : NULL;
	return NULL;
}

/* In memory, so that no copy of the key is left behind. It lasts as long as the worker. */
static const char *as_file(struct arena *a, const char *contents)
{
	int fd = compat_anonymous_file();
	return fd >= 0 && file_write_all(fd, contents, strlen(contents))
	    ? arena_printf(a, "/proc/self/fd/%d", fd)
	    : NULL;
}

/* Those after the first must be of its command. */
static struct questions read_questions(
    struct arena *a, const struct site *site, const char *text, size_t max_count)
{
	struct questions all = { 0 };
	for (const char *end = text + strlen(text); text < end;) {
		struct blahp_line line = { .field.arena = a };
		text += blahp_feed(&line, text, (size_t)(end - text));
		if (line.fields.count <= REQUEST_ID)
			continue;
		struct question q = { .arena = a,
			.diags = ARENA_NEW(a, struct diags),
			.site = site,
			.command = blahp_command_named(site, line.fields.items[NAME]),
			.fields = line.fields.items };
		q.diags->arena = a;
		if (q.command && all.count &&
		    (all.count == max_count || q.command != all.items[0].command))
			break;
		if (q.command && q.command->parameter_count == line.fields.count - 1)
			VECTOR_PUSH(a, &all, q);
		else if (all.count && string_equals(q.fields[NAME], PROXY_LINE))
			all.items[all.count - 1].proxy_copy = as_file(a, q.fields[1]);
		else if (all.count && string_equals(q.fields[NAME], RECEIPT_LINE))
			all.items[all.count - 1].receipt =
			    arena_copy(a, &(struct text){ .arena = a }, sizeof(struct text));
	}
	return all;
}

/* NULL unless they are polls or orders. */
static const struct gateway_job *jobs_of(
    struct arena *a, const struct site *site, const struct questions *all)
{
	const struct blahp_command *command = all->items[0].command;
	struct strings ids = { 0 };
	FOR_EACH (q, all)
		strings_add(
		    a, &ids, q->fields[command->parameter_count > 1 ? FIRST_PARAMETER : NAME]);
	if (command->lane == LANE_STATUS)
		return gateway_jobs_poll(a, site, &ids);
	return command->lane == LANE_CONTROL ? gateway_jobs_control(a, site, &ids, command->action)
	                                     : NULL;
}

const char *answers_give(struct arena *a, const struct site *site, const char *requests)
{
	struct questions all = read_questions(a, site, requests, SIZE_MAX);
	const struct gateway_job *jobs = all.count ? jobs_of(a, site, &all) : NULL;
	struct text results = { .arena = a };
	FOR_EACH (q, &all) {
		q->job = jobs ? jobs++ : NULL;
		const char *result = q->command->answer(q);
		gateway_log(site, arena_printf(a, "%s %.300s", q->command->name, result), q->diags);
		text_add(&results, q->receipt ? text_string(q->receipt) : "");
		text_printf(&results, "%s %s\r\n", blahp_escape(a, q->fields[REQUEST_ID]), result);
	}
	return text_string(&results);
}

const char *answers_fail(
    struct arena *a, const struct site *site, const char *requests, const char *why)
{
	struct questions all = read_questions(a, site, requests, SIZE_MAX);
	struct text results = { .arena = a };
	FOR_EACH (q, &all)
		text_printf(&results, "%s %s\r\n", blahp_escape(a, q->fields[REQUEST_ID]),
		    failure(q, 1, why));
	return text_string(&results);
}

const char *answers_proxy_path(struct arena *a, const struct site *site, const char *requests)
{
	const struct question *q = read_questions(a, site, requests, 1).items;
	if (q && q->command->answer == refresh_proxy)
		return q->fields[SECOND_PARAMETER];
	struct jdl_ad *ad =
	    q && q->command->answer == submit ? parse_ad(q, q->fields[FIRST_PARAMETER]) : NULL;
	if (!ad)
		return NULL;
	struct attribute_reader r = request_reader(a, site, ad, q->diags);
	return request_path(&r, "x509UserProxy").text;
}

const char *answers_ask_for_receipt(struct arena *a, const struct site *site, const char *requests)
{
	const struct question *q = read_questions(a, site, requests, 1).items;
	return q && q->command->answer == submit && site->gateway_accounting_log.text
	    ? arena_printf(a, "%s" RECEIPT_LINE " wanted\n", requests)
	    : requests;
}

const char *answers_take_receipt(struct arena *a, const struct site *site, const char *requests,
    const char *results, bool is_sudo_mode)
{
	/* A result, which ends in CRLF, could start in the same way: it has the client's request
	 * id. */
	const char *end = strchr(results, '\n');
	const struct question *q = read_questions(a, site, requests, 1).items;
	if (!q || !q->receipt || !string_starts_with(results, RECEIPT_LINE) || !end ||
	    end[-1] == '\r')
		return results;
	struct jdl_ad *ad = parse_ad(q, q->fields[FIRST_PARAMETER]);
	if (ad) {
		struct attribute_reader r = request_reader(a, site, ad, q->diags);
		accounting_add(
		    &r, arena_strndup(a, results, (size_t)(end - results)), is_sudo_mode);
	}
	gateway_log(site, q->command->name, q->diags);
	return end + 1;
}

bool answers_need_account(struct arena *a, const struct site *site, const char *requests)
{
	const struct question *q = read_questions(a, site, requests, 1).items;
	return q && q->command->answer != host_port;
}

const char *answers_submitted_ad(struct arena *a, const struct site *site, const char *requests)
{
	const struct question *q = read_questions(a, site, requests, 1).items;
	return q && q->command->answer == submit ? q->fields[FIRST_PARAMETER] : NULL;
}
