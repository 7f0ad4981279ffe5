/* What running jobs have used so far. */
#include <string.h>
#include <time.h>

#include "backends/common/xml_records.h"
#include "backends/pbs/pbs.h"
#include "backends/sge/sge.h"
#include "backends/slurm/slurm.h"
#include "base/units.h"
#include "cron/report/sources.h"

#define PBS_TIME "%a %b %d %H:%M:%S %Y"
enum { IDS_PER_SSTAT = 200 };

static void add_running(struct summary *summary, struct usage *usage)
{
	usage->end_epoch_s = time(NULL);
	if (usage->wall_s == 0)
		usage->wall_s = (double)larger_of(usage->end_epoch_s - usage->start_epoch_s, 0);
	summary->bad_lines += !usage->start_epoch_s || !summary_add(summary, usage);
}

static const char *text_before(struct arena *a, const char *text, const char *separators)
{
	return arena_strndup(a, text, strcspn(text, separators));
}

static void take_sge_job(void *context, const struct xml_record *job)
{
	struct summary *summary = context;
	const char *task = xml_record_text(job, "tasks");
	struct usage usage = {
		.id = xml_record_text(job, "JB_job_number"),
		.task = *task ? task : NULL,
		.name = xml_record_text(job, "JB_name"),
		.user = xml_record_text(job, "JB_owner"),
		.group = "",
		.queue = text_before(summary->arena, xml_record_text(job, "queue_name"), "@"),
	};
	usage_parse_count(xml_record_text(job, "slots"), &usage.cores);
	usage_parse_time(text_before(summary->arena, xml_record_text(job, "JAT_start_time"), "."),
	    ISO_TIME, &usage.start_epoch_s);
	/* Absent until the host's first load report. */
	usage.has_cpu = usage_parse_number(xml_record_text(job, "cpu_usage"), &usage.cpu_s);
	add_running(summary, &usage);
}

static enum outcome read_sge(const struct cron_run *run, struct summary *summary)
{
	/* -ext adds the CPU time and drops the start time, which -pri brings back. */
	struct child qstat = sge_command(run->arena, run->site,
	    CHILD_ARGV("qstat", "-xml", "-ext", "-pri", "-s", "r", "-u", "*"));
	qstat.consume = xml_records_feed;
	qstat.consumer = xml_records_open(run->arena, "job_list", take_sge_job, summary);
	struct child_result result = cron_run_child(run, run->arena, qstat);
	bool is_listing = string_equals(xml_records_close(qstat.consumer), "job_info");
	return is_listing && result.exit_code == 0 ? OUTCOME_OK
	                                           : cron_run_query_failed(run, &result);
}

static void take_pbs_job(struct arena *a, struct summary *summary, const struct pbs_listed_job *job)
{
	const char *started = pbs_listed_value(job, "start_time");
	int64_t ncpus = 0;
	usage_parse_count(pbs_listed_value(job, "Resource_List.ncpus"), &ncpus);
	struct usage usage = {
		.id = job->id,
		.name = pbs_listed_value(job, "Job_Name"),
		.user = text_before(a, pbs_listed_value(job, "Job_Owner"), "@"),
		.group = pbs_listed_value(job, "egroup"),
		.queue = pbs_listed_value(job, "queue"),
		.cores =
		    larger_of(usage_count_pbs_cores(pbs_listed_value(job, "exec_host")), ncpus),
	};
	usage_parse_time(pbs_listed_value(job, "qtime"), PBS_TIME, &usage.queued_epoch_s);
	/* The node reports both times together, so they agree even where the report is old. */
	parse_exact_duration_s(pbs_listed_value(job, "resources_used.walltime"), &usage.wall_s);
	usage.has_cpu = usage.wall_s > 0 &&
	    parse_exact_duration_s(pbs_listed_value(job, "resources_used.cput"), &usage.cpu_s);
	if (!usage_parse_time(*started ? started : pbs_listed_value(job, "stime"), PBS_TIME,
	        &usage.start_epoch_s))
		usage.start_epoch_s = time(NULL) - (int64_t)usage.wall_s;
	add_running(summary, &usage);
}

static enum outcome read_pbs(const struct cron_run *run, struct summary *summary)
{
	struct child qstat = pbs_command(run->arena, run->site, CHILD_ARGV("qstat", "-t", "-f"));
	struct child_result result = cron_run_child(run, run->arena, qstat);
	if (result.exit_code != 0)
		return cron_run_query_failed(run, &result);
	struct pbs_listing jobs = pbs_listing_parse(run->arena, result.out);
	FOR_EACH (job, &jobs)
		if (string_equals(pbs_listed_value(job, "job_state"), "R") &&
		    !strstr(job->id, "[]"))
			take_pbs_job(run->arena, summary, job);
	return OUTCOME_OK;
}

/* sstat knows the steps that are running, and only where jobacct_gather is on. */
static void add_step_times(const struct cron_run *run, const char *ids, const struct name_set *jobs)
{
	struct arena *a = run->arena;
	struct child sstat = slurm_command(a, run->site,
	    CHILD_ARGV("sstat", "--allsteps", "--noheader", "--parsable2", "--format",
	        "JobID,NTasks,AveCPU", "--jobs", ids));
	struct strings lines = strings_split(a, cron_run_child(run, a, sstat).out, "\n");
	struct name_set steps = { .arena = a };
	FOR_EACH (line, &lines) {
		/* One task of an array has the array's own id, which lists the others again. */
		if (name_set_put(&steps, text_before(a, *line, "|"), &steps))
			continue;
		struct strings fields = strings_split(a, *line, "|");
		struct usage *job = name_set_get(jobs, text_before(a, *line, ".|"));
		int64_t tasks;
		double each_s;
		if (job && fields.count == 3 && usage_parse_count(fields.items[1], &tasks) &&
		    tasks && parse_exact_duration_s(fields.items[2], &each_s) &&
		    each_s < INT32_MAX) {
			job->cpu_s += each_s * (double)tasks;
			job->has_cpu = true;
		}
	}
}

static struct usage *parse_squeue_line(struct arena *a, const char *line)
{
	char *rest = arena_strdup(a, line);
	struct usage *job = ARENA_NEW(a, struct usage);
	const char *cores = "";
	const char *queued = "";
	const char *started = "";
	const char **fields[] = { &job->id, &job->user, &job->group, &job->queue, &cores, &queued,
		&started };
	for (size_t i = 0; i < COUNT_OF(fields) && rest; i++)
		*fields[i] = strsep(&rest, "|");
	job->name = rest;
	bool is_sound = rest && string_is_made_of(job->id, DIGITS) &&
	    usage_parse_count(cores, &job->cores) &&
	    usage_parse_count(queued, &job->queued_epoch_s) &&
	    usage_parse_count(started, &job->start_epoch_s);
	return is_sound ? job : NULL;
}

static enum outcome read_slurm(const struct cron_run *run, struct summary *summary)
{
	struct arena *a = run->arena;
	struct child squeue = slurm_command(a, run->site,
	    CHILD_ARGV("squeue", "--all", "--noheader", "--states=RUNNING",
	        "--format=%A|%u|%g|%P|%C|%V|%S|%j"));
	squeue.settings = CHILD_ARGV("SLURM_TIME_FORMAT=%s");
	struct child_result result = cron_run_child(run, a, squeue);
	if (result.exit_code != 0)
		return cron_run_query_failed(run, &result);

	struct strings lines = strings_split(a, result.out, "\n");
	for (size_t next = 0; next < lines.count;) {
		struct name_set jobs = { .arena = a };
		struct strings ids = { 0 };
		for (; next < lines.count && ids.count < IDS_PER_SSTAT; next++) {
			struct usage *job = parse_squeue_line(a, lines.items[next]);
			summary->bad_lines += !job;
			if (job && !name_set_put(&jobs, job->id, job))
				strings_add(a, &ids, job->id);
		}
		if (cron_run_is_overdue(run))
			return OUTCOME_TRY_LATER;
		if (ids.count)
			add_step_times(run, strings_join(a, &ids, ","), &jobs);
		FOR_EACH (id, &ids)
			add_running(summary, name_set_get(&jobs, *id));
	}
	return OUTCOME_OK;
}

enum outcome running_jobs_read(const struct cron_run *run, struct summary *summary)
{
	const struct setting *backend = &run->site->site_backend;
	summary->is_of_running_jobs = true;
	if (setting_is(backend, "sge"))
		return read_sge(run, summary);
	if (setting_is(backend, "pbs"))
		return read_pbs(run, summary);
	if (setting_is(backend, "slurm"))
		return read_slurm(run, summary);
	diag_error(run->diags, NOWHERE, "usage",
	    "--running works with sge, pbs and slurm, not with %s", backend->text);
	return OUTCOME_USAGE;
}
