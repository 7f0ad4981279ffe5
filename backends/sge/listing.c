#include "backends/sge/listing.h"

#include "backends/common/xml_records.h"
#include "backends/sge/commands.h"
#include "translators/cluster/usage.h"

static void take_xml_job(void *context, const struct xml_record *record)
{
	const struct listing *listing = context;
	struct arena *a = arena_new();
	struct listed_job job =
	    listed_job_new(a, xml_record_text(record, "JB_job_number"), (struct config){ 0 });
	FOR_EACH (field, record) {
		if (field->name && string_equals(field->element, "hard_request"))
			VECTOR_PUSH(
			    a, &job.resources, (struct config_entry){ field->name, field->text });
		else
			VECTOR_PUSH(a, &job.attributes,
			    (struct config_entry){
			        field->element, field->name ? field->name : field->text });
	}
	const struct config *listed = &job.attributes;
	const char *instance = config_text(listed, "queue_name");
	job.task = config_text(listed, "tasks");
	/* Only Son of Grid Engine has a letter for a job that has ended; the others print qw. */
	job.state = string_equals(record->state, "zombie") ? "z" : config_text(listed, "state");
	job.owner = config_text(listed, "JB_owner");
	job.name = config_text(listed, "JB_name");
	job.queue = text_before(a, instance, "@");
	job.host = strchr(instance, '@') ? strchr(instance, '@') + 1 : "";
	job.submitted_epoch_s = listed_epoch_s(config_text(listed, "JB_submission_time"));
	if (!job.submitted_epoch_s)
		job.submitted_epoch_s = listed_epoch_s(config_text(listed, "JAT_submission_time"));
	job.started_epoch_s = listed_epoch_s(config_text(listed, "JAT_start_time"));
	usage_parse_count(config_text(listed, "slots"), &job.cores);
	/* Absent until the host's first load report. */
	job.has_used_cpu = usage_parse_number(config_text(listed, "cpu_usage"), &job.used_cpu_s);
	listing->take(listing->context, &job);
	arena_free(a);
}

static bool list_xml(struct arena *a, const struct listing *listing, const char *const *argv,
    struct child_result *reply)
{
	bool is_detailed = listing->kind == LIST_RESERVATIONS;
	struct child qstat = sge_command(a, listing->site, argv);
	qstat.consume = xml_records_feed;
	qstat.consumer = xml_records_open(
	    a, is_detailed ? "element" : "job_list", take_xml_job, (void *)listing);
	*reply = listing_run(a, listing, qstat);
	const char *root = xml_records_close(qstat.consumer);
	if (reply->exit_code != 0)
		return false;
	/* With the master down, qstat may exit 0 and print a document of another kind. */
	return string_equals(root, is_detailed ? "detailed_job_info" : "job_info") ||
	    (is_detailed && string_equals(root, "unknown_jobs")) || listing_is_garbled(a, reply);
}

/* One spelling for all dialects: "error reason   1" and "error_reason 1" are "error_reason". */
static const char *name_of_detail(struct arena *a, const char *line)
{
	struct strings words = strings_split(a, text_before(a, line, ":"), BLANKS);
	if (words.count > 1 && string_is_made_of(words.items[words.count - 1], DIGITS))
		words.count--;
	return strings_join(a, &words, "_");
}

/* The paragraphs of qstat -j, whose lines are "name: value" and "name TASK: value". */
static struct configs parse_details(struct arena *a, const char *text)
{
	struct configs jobs = { 0 };
	struct strings lines = strings_split(a, text, "\n");
	FOR_EACH (line, &lines) {
		const char *colon = strchr(*line, ':');
		if (!colon)
			continue;
		struct config_entry entry = { name_of_detail(a, *line), string_trim(a, colon + 1) };
		if (string_equals(entry.name, "job_number"))
			VECTOR_PUSH(a, &jobs, (struct config){ .name = entry.value });
		else if (jobs.count)
			VECTOR_PUSH(a, &jobs.items[jobs.count - 1], entry);
	}
	return jobs;
}

static bool list_details(
    struct arena *a, const struct listing *listing, const char *ids, struct child_result *reply)
{
	*reply =
	    listing_run(a, listing, sge_command(a, listing->site, CHILD_ARGV("qstat", "-j", ids)));
	bool has_unknown_id = reply->end == CHILD_EXITED && child_said(reply, "do not exist");
	if (reply->exit_code != 0 && !has_unknown_id)
		return false;
	struct configs jobs = parse_details(a, reply->out);
	FOR_EACH (listed, &jobs) {
		struct listed_job job = listed_job_new(a, listed->name, *listed);
		job.reason = config_text(listed, "scheduling_info");
		job.owner = config_text(listed, "owner");
		job.group = config_text(listed, "group");
		job.name = config_text(listed, "job_name");
		job.tag = listed_tag(a, config_text(listed, "context"), "cebatch=");
		job.submitted_epoch_s = listed_epoch_s(config_text(listed, "submission_time"));
		job.is_untagged = job.submitted_epoch_s && !config_value(listed, "context");
		listing->take(listing->context, &job);
	}
	return jobs.count || has_unknown_id || !*string_trim(a, reply->out) ||
	    listing_is_garbled(a, reply);
}

/* z adds the jobs that have just ended. Open Cluster Scheduler 9.2 no longer knows it. */
static bool list_states(
    struct arena *a, const struct listing *listing, const char *owner, struct child_result *reply)
{
	if (list_xml(a, listing, CHILD_ARGV("qstat", "-xml", "-s", "prsz", "-u", owner), reply))
		return true;
	return reply->end == CHILD_EXITED && !sge_is_out_of_reach(reply) &&
	    list_xml(a, listing, CHILD_ARGV("qstat", "-xml", "-s", "prs", "-u", owner), reply);
}

bool sge_list_jobs(struct arena *a, const struct listing *listing, struct child_result *reply)
{
	const char *ids = strings_join(a, &listing->ids, ",");
	const char *owner = listing->is_of_other_accounts ? "*" : own_user_name(a);
	switch (listing->kind) {
	case LIST_TAGS:
		return list_details(a, listing, "*", reply);
	case LIST_DETAILS:
		return list_details(a, listing, ids, reply);
	case LIST_RESERVATIONS:
		return list_xml(a, listing, CHILD_ARGV("qstat", "-xml", "-j", ids), reply);
	case LIST_REQUESTS:
		return list_xml(
		    a, listing, CHILD_ARGV("qstat", "-xml", "-r", "-s", "pr", "-u", "*"), reply);
	case LIST_RUNNING: /* -ext adds the CPU time and drops the start time, which -pri brings
	                      back */
		return list_xml(a, listing,
		    CHILD_ARGV("qstat", "-xml", "-ext", "-pri", "-s", "r", "-u", "*"), reply);
	case LIST_WAITING:
		return list_xml(
		    a, listing, CHILD_ARGV("qstat", "-xml", "-s", "p", "-u", "*"), reply);
	case LIST_HIDDEN: /* this -q replaces that of sge_qstat, the commonest filter there */
		return list_xml(a, listing,
		    CHILD_ARGV("qstat", "-xml", "-s", "prs", "-q", "*", "-u", owner), reply);
	default:
		return list_states(a, listing, owner, reply);
	}
}
