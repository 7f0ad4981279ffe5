#include "backends/slurm/listing.h"

#include <unistd.h>

#include "backends/slurm/commands.h"
#include "base/name_set.h"
#include "base/units.h"
#include "translators/cluster/usage.h"

enum { IDS_PER_SSTAT = 200, LINE_MAX_BYTES = MIB_BYTES };

/* In squeue's words. Slurm escapes no bar, so free text comes last. */
#define STATE_COLUMNS \
	"ArrayJobID,ArrayTaskID,State,exit_code,BatchHost,Reason,UserName,SubmitTime,RestartCnt," \
	"Partition,Comment,Name"
#define RUNNING_COLUMNS "JobID,UserName,GroupName,Partition,NumCPUs,SubmitTime,StartTime,Name"
#define ENDED_COLUMNS "JobID,JobIDRaw,State,exit_code,UserName,SubmitTime,EndTime,Comment,Name"
#define ENDED_COLUMNS_OF_SACCT "JobID,JobIDRaw,State,ExitCode,User,Submit,End,Comment,JobName"

struct listed_jobs {
	VECTOR_OF(struct listed_job);
};

/* Columns that the line lacks are empty. */
static struct listed_job parse_row(struct arena *a, const struct strings *columns, const char *line)
{
	struct config row = { 0 };
	const char *id = string_trim(a, text_before(a, line, "|"));
	FOR_EACH (column, columns) {
		size_t length = strcspn(line, row.count + 1 < columns->count ? "|" : "");
		VECTOR_PUSH(a, &row,
		    (struct config_entry){
		        *column, string_trim(a, arena_strndup(a, line, length)) });
		line += length + (line[length] == '|');
	}
	struct listed_job job = listed_job_new(a, text_before(a, id, "_"), row);
	const char *underscore = strchr(id, '_'); /* sacct's way to name a task */
	const char *host = config_text(&row, "BatchHost");
	job.task = underscore ? underscore + 1 : config_text(&row, "ArrayTaskID");
	job.state = config_text(&row, "State");
	job.reason =
	    string_equals(config_value(&row, "Reason"), "None") ? "" : config_text(&row, "Reason");
	job.owner = config_text(&row, "UserName");
	job.group = config_text(&row, "GroupName");
	job.name = config_text(&row, "Name");
	job.queue = config_text(&row, "Partition");
	job.host = string_equals(host, "n/a") ? "" : host;
	/* A job that sbatch refused is listed too, as failed on no host. */
	if (*job.host || !string_equals(job.state, "FAILED"))
		job.tag = listed_tag(a, config_text(&row, "Comment"), "cebatch:");
	job.is_untagged = string_equals(config_value(&row, "Comment"), "(null)");
	job.submitted_epoch_s = job.queued_epoch_s =
	    listed_epoch_s(config_text(&row, "SubmitTime"));
	job.started_epoch_s = listed_epoch_s(config_text(&row, "StartTime"));
	usage_parse_count(config_text(&row, "NumCPUs"), &job.cores);
	usage_parse_count(config_text(&row, "RestartCnt"), &job.restart_count);
	return job;
}

static void add_step_times(struct arena *a, const char *sstat_output, const struct name_set *jobs)
{
	struct strings lines = strings_split(a, sstat_output, "\n");
	struct name_set steps = { .arena = a };
	FOR_EACH (line, &lines) {
		/* One task of an array has the array's own id, which lists the others again. */
		if (name_set_put(&steps, text_before(a, *line, "|"), &steps))
			continue;
		struct strings fields = strings_split(a, *line, "|");
		struct listed_job *job = name_set_get(jobs, text_before(a, *line, ".|"));
		int64_t tasks;
		double each_s;
		if (job && fields.count == 3 && usage_parse_count(fields.items[1], &tasks) &&
		    tasks && parse_exact_duration_s(fields.items[2], &each_s) &&
		    each_s < INT32_MAX) {
			job->used_cpu_s += each_s * (double)tasks;
			job->has_used_cpu = true;
		}
	}
}

/* sstat knows running steps, and only where jobacct_gather is on. False at the deadline. */
static bool add_cpu_times(struct arena *a, const struct listing *listing,
    const struct listed_jobs *jobs, struct child_result *reply)
{
	for (size_t next = 0; next < jobs->count;) {
		struct name_set by_id = { .arena = a };
		struct text ids = { .arena = a };
		for (size_t n = 0; n < IDS_PER_SSTAT && next < jobs->count; n++, next++) {
			name_set_put(&by_id, jobs->items[next].id, &jobs->items[next]);
			text_add_item(&ids, ",", jobs->items[next].id);
		}
		*reply = listing_run(a, listing,
		    slurm_command(a, listing->site,
		        CHILD_ARGV("sstat", "--allsteps", "--noheader", "--parsable2", "--format",
		            "JobID,NTasks,AveCPU", "--jobs", ids.data)));
		if (listing->deadline_ms && monotonic_ms() >= listing->deadline_ms &&
		    reply->end == CHILD_TIMED_OUT)
			return false;
		add_step_times(a, reply->out, &by_id);
	}
	return true;
}

struct row_reader {
	struct arena *arena;
	const struct listing *listing;
	struct strings columns;
	struct name_set wanted; /* empty where all are */
	struct text line;
	struct listed_jobs running;
	bool has_row;
	bool has_other_line;
};

static void take_line(struct row_reader *r, const char *line)
{
	char number[sizeof "18446744073709551615"] = "";
	size_t digit_count = strspn(line, DIGITS);
	/* Any other line is a heading, or the rest of a name or a comment. */
	if (!digit_count || digit_count >= sizeof number || !strchr(line, '|')) {
		r->has_other_line |= *line && !string_starts_with(line, "CLUSTER: ");
		return;
	}
	r->has_row = true;
	if (r->wanted.name_count && !name_set_get(&r->wanted, memcpy(number, line, digit_count)))
		return;
	if (r->listing->kind == LIST_RUNNING) {
		VECTOR_PUSH(r->arena, &r->running, parse_row(r->arena, &r->columns, line));
		return;
	}
	struct arena *scratch = arena_new();
	struct listed_job job = parse_row(scratch, &r->columns, line);
	r->listing->take(r->listing->context, &job);
	arena_free(scratch);
}

static bool take_output(void *reader, const char *bytes, size_t length)
{
	struct row_reader *r = reader;
	for (const char *end; (end = memchr(bytes, '\n', length)); bytes = end + 1) {
		text_add_bytes(&r->line, bytes, (size_t)(end - bytes));
		take_line(r, r->line.data);
		r->line.length = 0;
		length -= (size_t)(end - bytes) + 1;
	}
	text_add_bytes(&r->line, bytes, length);
	return r->line.length < LINE_MAX_BYTES;
}

static bool list_rows(struct arena *a, const struct listing *listing, const char *const *argv,
    const char *column_names, struct child_result *reply)
{
	struct row_reader reader = { a, listing, strings_split(a, column_names, ","),
		.wanted.arena = a, .line.arena = a };
	FOR_EACH (id, &listing->ids)
		name_set_put(&reader.wanted, *id, &reader);
	struct child command = slurm_command_at(a, listing->site, listing->place, argv);
	command.consume = take_output;
	command.consumer = &reader;
	*reply = listing_run(a, listing, command);
	if (reply->exit_code != 0)
		return listing->ids.count && child_said(reply, "Invalid job id specified");
	take_output(&reader, "\n", 1);
	if (reader.has_other_line && !reader.has_row)
		return listing_is_garbled(a, reply);
	if (!add_cpu_times(a, listing, &reader.running, reply))
		return false;
	FOR_EACH (job, &reader.running)
		listing->take(listing->context, job);
	return true;
}

bool slurm_list_jobs(struct arena *a, const struct listing *listing, struct child_result *reply)
{
	const char *ids = strings_join(a, &listing->ids, ",");
	const char *columns = listing->kind == LIST_RUNNING ? RUNNING_COLUMNS : STATE_COLUMNS;
	/* After a colon, a column has no fixed width. */
	const char *format =
	    arena_printf(a, "--Format=%s:", string_replace(a, columns, ",", ":|,"));
	/* For two ids or more, --jobs fetches the whole cluster's queue. */
	bool is_by_id = listing->ids.count == 1 || listing->is_of_other_accounts;
	switch (listing->kind) {
	case LIST_ENDED:
		return list_rows(a, listing,
		    CHILD_ARGV("sacct", "--noheader", "--allocations", "--duplicates",
		        "--parsable2", "--format", ENDED_COLUMNS_OF_SACCT, "--jobs", ids),
		    ENDED_COLUMNS, reply);
	case LIST_RUNNING:
		return list_rows(a, listing,
		    CHILD_ARGV("squeue", "--noheader", "--all", "--states=RUNNING", format),
		    columns, reply);
	case LIST_WAITING:
		return list_rows(a, listing,
		    CHILD_ARGV("squeue", "--noheader", "--all", "--states=PENDING",
		        "--Format=JobID:|,State:|,NumCPUs:"),
		    "JobID,State,NumCPUs", reply);
	default:
		return list_rows(a, listing,
		    CHILD_ARGV("squeue", "--noheader", "--all", "--states=all", format,
		        is_by_id ? "--jobs" : "--user",
		        is_by_id ? ids : format_integer(a, geteuid()),
		        listing->has_arrays ? "--array" : NULL),
		    columns, reply);
	}
}
