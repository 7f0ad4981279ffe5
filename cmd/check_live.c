#include "cmd/check_live.h"

#include <errno.h>
#include <stdlib.h>

#include "base/files.h"
#include "base/units.h"
#include "cmd/check_trials.h"
#include "jobs/control.h"
#include "jobs/outputs.h"
#include "jobs/settle.h"
#include "jobs/submit.h"

enum { POLL_MS = 1000, REPORT_MAX_BYTES = 4096 };

/* It is staged in, and what it prints is staged out. The file spool names the account's spool. */
static const char script[] =
    "#!/bin/sh\n"
    "if [ -w \"$(cat spool)\" ]; then spool='sees the spool'; else spool='does not see the spool'; "
    "fi\n"
    "echo \"ran on $(uname -n), $spool, and its files were staged in and out.\"\n"
    "echo \"It worked in $PWD, with $(df -Pm . | awk 'NR == 2 { print $4 }') MiB free.\"\n"
    "echo \"Its limits: CPU seconds $(ulimit -t), virtual KiB $(ulimit -v), data KiB $(ulimit "
    "-d),\"\n"
    "echo \"stack KiB $(ulimit -s), open files $(ulimit -n)\"\n";

struct live_run {
	struct arena *arena;
	const struct site *site;
	const struct snapshot *snapshot;
	struct diags *findings;
	const char *directory; /* for the script and the outputs */
	struct job_list jobs;
	struct strings subjects; /* of each job: "the job for queue short" */
};

static struct job *job_for(const struct live_run *run, const char *queue, struct diags *d)
{
	const char *jdl = arena_printf(run->arena,
	    "Executable = \"look.sh\"; InputSandbox = \"%s/*\"; JobName = \"cebatch-check\";"
	    "StdOutput = \"seen\"; OutputSandbox = \"seen\";"
	    "CERequirements = \"other.GlueCEPolicyMaxWallClockTime >= 2\";",
	    run->directory);
	return trial_job(run->arena, run->site, jdl, queue, d);
}

static void send_job(struct live_run *run, const char *queue)
{
	struct arena *a = run->arena;
	struct diags said = { .arena = a };
	const char *subject = queue ? arena_printf(a, "the job for queue %s", queue) : "the job";
	struct submit_request request = { .site = run->site, .job = job_for(run, queue, &said) };
	struct judgement judgement =
	    trial_judgement(a, run->site, run->snapshot, request.job, owner_of_caller(a));
	if (judgement.verdict >= VERDICT_DOWN) {
		diag_note(run->findings, NOWHERE, "trial-not-run", "%s was not sent: %s", subject,
		    judgement.best->causes.items[0].text);
		return;
	}
	if (request.job)
		request.prepared.submit_key =
		    submit_key_of(a, &request, key_generate(a), 0, &request.choices);
	if (!request.job || submit_prepare(a, &request, &said) != OUTCOME_OK ||
	    submit_send(a, &request, &said) != OUTCOME_OK) {
		diag_error(run->findings, NOWHERE, "trial-failed", "%s did not go in: %s", subject,
		    diags_summary(&said));
		return;
	}
	VECTOR_PUSH(a, &run->jobs, (struct job_status){ .record = request.record });
	strings_add(a, &run->subjects, subject);
}

static void await_jobs(struct live_run *run)
{
	int64_t deadline_ms = monotonic_ms() + 2 * run->site->site_timeout_seconds.number * 1000;
	for (bool is_over = !run->jobs.count; !is_over && monotonic_ms() < deadline_ms;) {
		sleep_ms(POLL_MS);
		FOR_EACH (job, &run->jobs)
			*job = (struct job_status){ .record = job->record };
		jobs_settle(run->arena, run->site, run->jobs.items, run->jobs.count);
		is_over = true;
		FOR_EACH (job, &run->jobs)
			is_over &= job_state_is_final(job->whole.state) || job->whole.is_stuck;
	}
}

static void report_job(
    const struct live_run *run, const struct job_status *job, const char *subject)
{
	struct arena *a = run->arena;
	struct diags *d = run->findings;
	struct diags said = { .arena = a };
	const struct task_status *status = &job->whole;
	const char *id = record_id(a, job->record);
	const char *directory = path_join(a, run->directory, job->record->key);
	if (job_state_is_final(status->state))
		outputs_fetch(a, run->site, job, directory, false, &(struct strings){ 0 }, &said);
	else
		control_job(a, run->site, job, ACTION_CANCEL, d);
	const char *seen = file_read(a, path_join(a, directory, "seen"), REPORT_MAX_BYTES, NULL);
	if (seen && *seen && status->state == STATE_DONE) {
		diag_note(d, NOWHERE, "trial-ran", "%s %s", subject,
		    string_trim(a, string_replace(a, seen, "\n", " ")));
	} else if (!job_state_is_final(status->state) && !status->is_stuck) {
		diag_warning(d, NOWHERE, "trial-not-run",
		    "%s, %s, was still %s after twice site.timeout_seconds, and is cancelled",
		    subject, id, job_state_name(status->state));
	} else {
		diag_error(d, NOWHERE, "trial-failed", "%s, %s, is %s and brought nothing back: %s",
		    subject, id, job_state_name(status->state),
		    status->reason ? status->reason : diags_summary(&said));
		if (run->site->site_shared_filesystem.number)
			diag_hint(d,
			    "the nodes must see and write the spool %s, and site.scratch_dir if "
			    "that is set; or they need ssh to this host, for site.staging = scp",
			    store_of_caller(a, run->site)->spool_dir);
	}
}

void check_live(struct arena *a, const struct site *site, const struct snapshot *snapshot,
    struct diags *findings)
{
	struct live_run run = { a, site, snapshot, findings,
		.directory = mkdtemp(arena_strdup(a, "/tmp/cebatch-check.XXXXXX")) };
	if (!run.directory ||
	    !file_replace_with_mode(a, path_join(a, run.directory, "look.sh"), script, 0700) ||
	    !file_replace(
	        a, path_join(a, run.directory, "spool"), store_of_caller(a, site)->spool_dir)) {
		diag_error(
		    findings, NOWHERE, "trial-failed", "cannot write in /tmp: %s", strerror(errno));
		return;
	}
	FOR_EACH (queue, &snapshot->queues)
		if (!strchr(queue->name, QUEUE_VARIANT_MARK))
			send_job(&run, queue->name);
	if (!snapshot->queues.count)
		send_job(&run, NULL);
	await_jobs(&run);
	for (size_t i = 0; i < run.jobs.count; i++)
		report_job(&run, &run.jobs.items[i], run.subjects.items[i]);
	file_remove_tree(run.directory);
}
