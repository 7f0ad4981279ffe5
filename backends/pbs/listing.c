#include "backends/pbs/listing.h"

#include <time.h>

#include "backends/common/xml_records.h"
#include "backends/pbs/commands.h"
#include "base/units.h"
#include "translators/cluster/usage.h"

#define REQUESTED "Resource_List."
#define USED "resources_used."

struct configs pbs_parse_paragraphs(struct arena *a, const char *text, const char *heading)
{
	struct configs paragraphs = { 0 };
	/* Long values are wrapped over lines. */
	struct strings lines = strings_split(a, string_replace(a, text, "\n\t", ""), "\r\n");
	FOR_EACH (line, &lines) {
		const char *name = *line + strspn(*line, " ");
		const char *equals = strstr(name, " = ");
		if (string_starts_with(*line, heading))
			VECTOR_PUSH(a, &paragraphs,
			    (struct config){ .name = string_trim(a, *line + strlen(heading)) });
		else if (equals && paragraphs.count)
			VECTOR_PUSH(a, &paragraphs.items[paragraphs.count - 1],
			    (struct config_entry){ arena_strndup(a, name, (size_t)(equals - name)),
			        string_trim(a, equals + strlen(" = ")) });
	}
	return paragraphs;
}

static void add_usage(const struct config *listed, struct listed_job *job)
{
	usage_parse_count(config_text(&job->resources, "ncpus"), &job->cores);
	job->cores = larger_of(job->cores, usage_count_pbs_cores(config_text(listed, "exec_host")));
	/* The node reports both times together, so they agree even where the report is old. */
	parse_exact_duration_s(config_text(listed, USED "walltime"), &job->used_wall_s);
	job->has_used_cpu = job->used_wall_s > 0 &&
	    parse_exact_duration_s(config_text(listed, USED "cput"), &job->used_cpu_s);
	job->started_epoch_s = listed_epoch_s(
	    config_text(listed, config_value(listed, "start_time") ? "start_time" : "stime"));
	if (!job->started_epoch_s && *job->state == 'R')
		job->started_epoch_s = time(NULL) - (int64_t)job->used_wall_s;
}

static void take_job(const struct listing *listing, const struct config *listed)
{
	struct arena *a = arena_new();
	struct listed_job job = listed_job_new(a, listed->name, *listed);
	job.state = config_text(listed, "job_state");
	job.reason = config_text(listed, "comment");
	job.owner = text_before(a, config_text(listed, "Job_Owner"), "@");
	job.group = config_text(listed, "egroup");
	job.name = config_text(listed, "Job_Name");
	job.tag = listed_tag(a, config_text(listed, "Variable_List"), "CEBATCH_TAG=");
	job.queue = config_text(listed, "queue");
	job.host = text_before(a, config_text(listed, "exec_host"), "/");
	job.submitted_epoch_s = listed_epoch_s(config_text(listed, "ctime"));
	job.queued_epoch_s = listed_epoch_s(config_text(listed, "qtime"));
	FOR_EACH (entry, listed)
		if (string_starts_with(entry->name, REQUESTED))
			VECTOR_PUSH(a, &job.resources,
			    (struct config_entry){ entry->name + strlen(REQUESTED), entry->value });
	add_usage(listed, &job);
	if (listing->kind != LIST_RUNNING || (*job.state == 'R' && !strstr(job.id, "[]")))
		listing->take(listing->context, &job);
	arena_free(a);
}

/* OpenPBS's JSON is no help: it mangles backslashes and numbers. */
bool pbs_list_text(struct arena *a, const struct listing *listing, const char *text)
{
	struct configs jobs = pbs_parse_paragraphs(a, text, "Job Id:");
	FOR_EACH (job, &jobs)
		take_job(listing, job);
	return jobs.count || !text[strspn(text, BLANKS)];
}

/* resources_used comes before the state, and Resource_List, with the same names, after it. */
static void take_xml_job(void *listing, const struct xml_record *record)
{
	struct arena *a = arena_new();
	struct config listed = { .name = xml_record_text(record, "Job_Id") };
	const char *part = USED;
	FOR_EACH (field, record) {
		const char *name = field->element;
		if (string_equals(name, "job_state"))
			part = REQUESTED;
		if (string_equals(name, "walltime") || string_equals(name, "cput") ||
		    string_equals(name, "mem"))
			name = arena_printf(a, "%s%s", part, name);
		VECTOR_PUSH(a, &listed, (struct config_entry){ name, field->text });
	}
	take_job(listing, &listed);
	arena_free(a);
}

/* Torque prints one document for each id. */
static bool list_xml(struct arena *a, const struct listing *listing, const char *text)
{
	static const char closing[] = "</Data>";
	text = string_as_utf8(a, text);
	while (*(text += strspn(text, BLANKS))) {
		const char *end = strstr(text, closing);
		size_t length = end ? (size_t)(end - text) + strlen(closing) : strlen(text);
		struct xml_records *records =
		    xml_records_open(a, "Job", take_xml_job, (void *)listing);
		xml_records_feed(records, text, length);
		if (!string_equals(xml_records_close(records), "Data"))
			return false;
		text += length;
	}
	return true;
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

bool pbs_list_jobs(struct arena *a, const struct listing *listing, struct child_result *reply)
{
	/* -x means XML to Torque. To OpenPBS it means history, and shows nothing where that is off.
	 */
	bool is_xml = (listing->kind == LIST_STATES || listing->kind == LIST_HIDDEN) &&
	    !pbs_is_openpbs(listing->site);
	struct strings argv = { 0 };
	strings_add(a, &argv, "qstat");
	if (listing->kind == LIST_ENDED)
		strings_add(a, &argv, "-x");
	if ((listing->kind == LIST_STATES && listing->ids.count) || listing->kind == LIST_ENDED ||
	    listing->kind == LIST_RUNNING)
		strings_add(a, &argv, "-t");
	strings_add(a, &argv, is_xml ? "-x" : "-f");
	FOR_EACH (id, &listing->ids)
		strings_add(a, &argv, *id);
	if (listing->place && !listing->ids.count)
		strings_add(a, &argv, arena_printf(a, "@%s", listing->place));
	strings_add(a, &argv, NULL);
	*reply = listing_run(a, listing, pbs_command(a, listing->site, argv.items));
	if (listing->ids.count ? !has_answered(a, reply) : reply->exit_code != 0)
		return false;
	if ((is_xml ? list_xml : pbs_list_text)(a, listing, reply->out))
		return true;
	reply->words = "qstat printed no list of jobs; is pbs.dialect right?";
	return false;
}
