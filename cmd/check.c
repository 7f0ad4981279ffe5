#include <stdio.h>

#include "backends/backend.h"
#include "backends/common/cluster_file.h"
#include "base/files.h"
#include "base/json_text.h"
#include "cmd/blah_check.h"
#include "cmd/check_live.h"
#include "cmd/check_paths.h"
#include "cmd/check_report.h"
#include "cmd/check_trials.h"
#include "cmd/cluster_source.h"
#include "cmd/context.h"
#include "cmd/pbs/dialect.h"
#include "jobs/admission.h"
#include "jobs/intent.h"
#include "jobs/translate.h"
#include "translators/cluster/advice.h"
#include "translators/read/job_reader.h"

struct checker {
	const struct invocation *call;
	const struct site *site;
	struct caller_credentials credentials;
	struct owner user; /* of --user; without a name otherwise */
	struct {
		VECTOR_OF(const struct snapshot *);
	} snapshots; /* more than one only for a site with several back ends */
};

/* NULL on failure, and then `outcome` says how. */
static const struct snapshot *snapshot_for(
    struct checker *c, const char *backend, enum outcome *outcome)
{
	const struct invocation *call = c->call;
	FOR_EACH (known, &c->snapshots)
		if (snapshot_serves(*known, backend))
			return *known;
	if (c->snapshots.count && cluster_is_saved(call)) {
		*outcome = usage_error(call, "the snapshot is of %s, not of %s",
		    c->snapshots.items[0]->backend, backend);
		return NULL;
	}
	const struct snapshot *snapshot;
	*outcome = cluster_load(call, backend, &snapshot);
	if (*outcome != OUTCOME_OK)
		return NULL;
	VECTOR_PUSH(call->arena, &c->snapshots, snapshot);
	cluster_tell_unseen(call, snapshot);
	return snapshot;
}

/* The scheduler might start the job, but submit would not hand it over. */
static void add_drain(struct arena *a, struct judgement *judgement, const char *words)
{
	struct queue_fit *fit = arena_copy(a, judgement->best, sizeof *fit);
	VECTOR_PUSH(a, &fit->causes,
	    (struct cause){ VERDICT_LATER, words, .fix = "submit it later, or run cebatch undrain",
	        .until = "the drain ends" });
	judgement->best = fit;
	if (judgement->verdict <= VERDICT_LATER) {
		judgement->verdict = VERDICT_LATER;
		judgement->wait = &fit->causes.items[fit->causes.count - 1];
	}
}

/* `drain` is NULL, or the words of one that keeps the job out. */
static enum outcome outcome_of_check(const struct checker *c, const struct snapshot *snapshot,
    const char *subject, const struct batch_request *request, const char *drain)
{
	struct judgement judgement = judgement_of(
	    c->call->arena, snapshot, request, backend_named(snapshot->backend)->assess);
	if (drain)
		add_drain(c->call->arena, &judgement, drain);
	diags_print(c->call->diags, stderr);
	check_report(c->call, subject, &judgement, request);
	enum verdict failing = option_is_given(c->call, "strict") ? VERDICT_DOWN : VERDICT_NEVER;
	return judgement.verdict >= failing ? OUTCOME_JOB_FAILED : OUTCOME_OK;
}

static enum outcome check_job(struct checker *c, const char *subject, const struct job *job)
{
	const struct invocation *call = c->call;
	struct choices choices = command_choices(call);
	struct prepared_job prepared = { .submit_key = { .key = "check", .fingerprint = "" },
		.is_dry_run = true };
	const struct submission *submission;
	const struct site *site =
	    c->user.name ? site_as_seen_by(call->arena, c->site, &c->user) : c->site;
	enum outcome outcome =
	    translate_job(call->arena, site, job, &choices, &prepared, &submission, call->diags);
	if (outcome != OUTCOME_OK)
		return outcome;
	const struct snapshot *snapshot = snapshot_for(c, prepared.plan->backend, &outcome);
	if (!snapshot)
		return outcome;
	if (!site_has_dialect_of(c->site, snapshot, call->diags))
		return OUTCOME_BAD_SITE;
	struct batch_request request =
	    request_from_submission(call->arena, prepared.plan, submission);
	if (saved_pbs_is_given(call)) /* another site's, where the caller is nobody */
		request.owner = (struct owner){ .id = -1 };
	if (c->user.name)
		request.owner = c->user;
	struct diags drains = { .arena = call->arena };
	if (!saved_pbs_is_given(call)) {
		outcome = admission_check_bans(call->arena, site, job, call->diags);
		admission_check_drains(call->arena, prepared.plan,
		    intent_queue(
		        &(struct submit_request){ .prepared = prepared, .submission = submission }),
		    &drains);
	}
	if (outcome != OUTCOME_OK)
		return outcome;
	return outcome_of_check(
	    c, snapshot, subject, &request, drains.count ? diags_summary(&drains) : NULL);
}

static enum outcome check_file(struct checker *c, const char *path)
{
	struct arena *a = c->call->arena;
	struct job_reading reading = { a, c->call->diags, c->site,
		.missing_files_are_warnings = true };
	struct jobs jobs = { 0 };
	enum outcome outcome = OUTCOME_REFUSED;
	const struct source *src = command_read_source(a, path, &outcome, c->call->diags);
	if (!src || !jobs_read(&reading, src, &jobs))
		return outcome;
	outcome = OUTCOME_OK;
	for (size_t i = 0; i < jobs.count; i++) {
		job_take_credentials(jobs.items[i], c->credentials);
		outcome = outcome_combine(outcome,
		    check_job(c, jobs.count > 1 ? arena_printf(a, "%s, job %zu", path, i) : path,
		        jobs.items[i]));
	}
	return outcome;
}

static enum outcome read_queued_job(const struct invocation *call, const struct snapshot *snapshot,
    const char *native_id, struct batch_request *request)
{
	const struct backend *backend = backend_named(snapshot->backend);
	if (!backend->read_job)
		return usage_error(call,
		    "--job needs a scheduler with a queue; on %s, check the job's file",
		    backend->name);
	return option_is_given(call, "qstat")
	    ? saved_pbs_read_job(call, snapshot, native_id, request)
	    : backend->read_job(call->arena, native_id, request, call->diags);
}

/* "sge/20261225151924/4711" names its back end; the scheduler's own id is the site's. */
static const char *backend_of_id(
    const struct invocation *call, const char *id, const char *fallback)
{
	const struct backend *named =
	    backend_named(arena_strndup(call->arena, id, strcspn(id, "/")));
	return named ? named->name : fallback;
}

static enum outcome check_queued_job(struct checker *c, const char *id)
{
	const char *native_id = path_base_name(id);
	if (!strspn(native_id, DIGITS) || !string_is_made_of(native_id, LETTERS DIGITS "._-@[]"))
		return usage_error(
		    c->call, "%s is not a job id", string_excerpt(c->call->arena, id));
	struct batch_request request = { .site = c->site, .is_queued = true };
	enum outcome outcome = OUTCOME_OK;
	const struct snapshot *snapshot =
	    snapshot_for(c, backend_of_id(c->call, id, c->site->site_backend.text), &outcome);
	if (!snapshot)
		return outcome;
	outcome = read_queued_job(c->call, snapshot, native_id, &request);
	return outcome == OUTCOME_OK ? outcome_of_check(c, snapshot, id, &request, NULL) : outcome;
}

/* A job that asks for nothing gets exactly the defaults. */
static enum outcome check_queues(const struct checker *c, const struct snapshot *snapshot)
{
	struct arena *a = c->call->arena;
	enum outcome outcome = OUTCOME_OK;
	const char *queue_option = backend_named(snapshot->backend)->queue_option;
	if (!snapshot->queues.count)
		diag_note(c->call->diags, NOWHERE, "not-seen", "this %s cluster has no queues",
		    snapshot->backend);
	FOR_EACH (queue, &snapshot->queues) {
		struct batch_request request = { .site = c->site, .is_only_defaults = true };
		if (strchr(queue->name, QUEUE_VARIANT_MARK))
			continue;
		if (queue_option)
			request_add(a, &request, queue_option, queue->name, (struct origin){ 0 });
		outcome = outcome_combine(outcome,
		    outcome_of_check(
		        c, snapshot, arena_printf(a, "queue %s", queue->name), &request, NULL));
	}
	return outcome;
}

static void audit_config(
    const struct checker *c, const struct snapshot *snapshot, struct diags *findings)
{
	const struct backend *backend = backend_named(snapshot->backend);
	struct strings limited_users = { 0 };
	struct audit audit = { c->call->arena, c->site, snapshot, findings,
		backend_has(backend, BACKEND_HAS_QUEUE_PROPERTIES), &limited_users };
	if (!saved_pbs_is_given(c->call))
		strings_add(audit.arena, &limited_users, caller_user(c->site->caller));
	if (backend->audit)
		backend->audit(&audit);
	audit_site(&audit);
	if (!snapshot->dialect || setting_is(&c->site->pbs_dialect, snapshot->dialect))
		check_trials(&audit);
}

/* A note on a name that the cluster lacks concerns only jobs that ask for it. */
static const char *how_it_fits(const struct diags *findings, bool has_sent_jobs)
{
	const char *harmless = has_sent_jobs ? "site-mismatch trial-ran not-seen" : "site-mismatch";
	if (findings->error_count)
		return "does not fit";
	FOR_EACH (finding, findings)
		if (finding->severity == SEVERITY_WARNING ||
		    !word_is_among(finding->code, harmless))
			return "may not fit";
	return "fits";
}

static enum outcome check_config(const struct checker *c, const struct snapshot *snapshot)
{
	struct arena *a = c->call->arena;
	struct diags findings = diags_scratch(c->call->diags);
	if (!snapshot_serves(snapshot, c->site->site_backend.text) &&
	    !site_enables(c->site, snapshot->backend))
		diag_error(&findings, c->site->site_backend.at, "site-mismatch",
		    "the back end is %s, but the cluster is %s", c->site->site_backend.text,
		    snapshot->backend);
	else
		audit_config(c, snapshot, &findings);
	check_paths(c->call, c->site, &findings);
	if (option_is_given(c->call, "live"))
		check_live(a, c->site, snapshot, &findings);
	FOR_EACH (finding, &findings)
		if (option_is_given(c->call, "json"))
			table_print_json(json_pack("{s:s, s:s, s:s, s:o, s:o, s:o}", "subject",
			    "site file", "severity", severity_names[finding->severity], "code",
			    finding->code, "message", json_from_text(a, finding->message), "line",
			    json_from_text(a, finding->at.src ? span_place(a, finding->at) : NULL),
			    "fix", json_from_text(a, finding->hint)));
	if (!option_is_given(c->call, "json")) {
		diags_append(c->call->diags, &findings);
		diags_print(c->call->diags, stderr);
		printf("the site file %s this %s cluster\n",
		    how_it_fits(&findings, option_is_given(c->call, "live")), snapshot->backend);
	}
	return findings.error_count ? OUTCOME_BAD_SITE : OUTCOME_OK;
}

static enum outcome check(struct invocation *call)
{
	if (option_is_given(call, "gateway"))
		return blah_check(call);
	const struct strings *ids = option_values(call, "job");
	bool is_of_cluster = option_is_given(call, "config") || option_is_given(call, "all-queues");
	if (!call->operands.count && !ids->count && !is_of_cluster)
		return usage_error(
		    call, "check needs a JDL file, --job ID, --all-queues or --config");
	if (!call->operands.count &&
	    (option_is_given(call, "queue") || option_is_given(call, "profile") ||
	        option_is_given(call, "user")))
		return usage_error(call, "--queue, --profile and --user apply to JDL files");

	if (option_is_given(call, "live") &&
	    (!option_is_given(call, "config") || cluster_is_saved(call)))
		return usage_error(call, "--live goes with --config, on the cluster itself");

	struct checker c = { .call = call };
	if (option_is_given(call, "user"))
		c.user = owner_named(call->arena, option_text(call, "user"));
	if (c.user.id < 0)
		return usage_error(
		    call, "there is no account %s", string_excerpt(call->arena, c.user.name));
	const char *backend = call->site->site_backend.text;
	if (ids->count && !is_of_cluster && !call->operands.count)
		backend = backend_of_id(call, ids->items[0], backend);
	enum outcome outcome =
	    call->operands.count ? command_read_credentials(call, &c.credentials) : OUTCOME_OK;
	if (outcome != OUTCOME_OK)
		return outcome;
	const struct snapshot *snapshot = snapshot_for(&c, backend, &outcome);
	if (!snapshot)
		return outcome;
	c.site = cluster_site(call, snapshot);
	if (option_is_given(call, "config"))
		outcome = check_config(&c, snapshot);
	if (option_is_given(call, "all-queues"))
		outcome = outcome_combine(outcome, check_queues(&c, snapshot));
	FOR_EACH (id, ids)
		outcome = outcome_combine(outcome, check_queued_job(&c, *id));
	FOR_EACH (path, &call->operands)
		outcome = outcome_combine(outcome, check_file(&c, *path));
	return outcome;
}

const struct command check_command = {
	.operands = "[FILE]...",
	.details =
	    "It exits 1 if a job can never start, and 78 if --config or --gateway finds an error.",
	.options =
	    (const struct command_option[]){
	        { "job", "ID", "Check this queued job, whoever submitted it. May repeat.", 0 },
	        { "all-queues", NULL, "Check a job that asks for nothing, in each queue.", 0 },
	        { "config", NULL, "Check the site file against the cluster.", 0 },
	        { "gateway", NULL, "List what a switch from BLAH would change or break here.", 0 },
	        { "live", NULL,
	            "With --config, also send a short job to each queue, and say what it saw.", 0 },
	        { "queue", "QUEUE", "Use this queue instead of the job's QueueName.", 0 },
	        { "profile", "NAME", "Give the jobs the size of this profile of the site file.",
	            0 },
	        { "user", "NAME", "Judge the files as jobs of this account, not the caller's.", 0 },
	        { "strict", NULL,
	            "Treat warnings as errors, and exit 1 for jobs that need a down node.", 0 },
	        OPTION_JSON, OPTION_DIALECT, OPTION_PROXY, OPTION_TOKEN, OPTION_CLUSTER,
	        OPTIONS_OF_SAVED_PBS,
	        { "qstat", "FILE", "With --job, read this saved output of PBS's qstat -f.", 0 },
	        { 0 } },
	.run = check,
};
