#include "cmd/check_trials.h"

#include "backends/common/cluster_file.h"
#include "base/name_set.h"
#include "jobs/translate.h"
#include "translators/read/job_reader.h"

struct trials {
	struct arena *arena;
	const struct site *site;
	const struct snapshot *snapshot;
	struct diags *findings;
	struct owner owner; /* of the made-up jobs; at first nobody in particular */
	struct strings queues;
	struct name_set told;
	struct name_set told_as_errors;
};

struct job *trial_job(
    struct arena *a, const struct site *site, const char *jdl, const char *queue, struct diags *d)
{
	struct job_reading reading = { a, d, site, .is_glite = true };
	struct jobs jobs = { 0 };
	if (!jobs_read(&reading, source_from_text(a, "the trial job", jdl), &jobs))
		return NULL;
	jobs.items[0]->queue = (struct label){ queue, NOWHERE, "the trial job" };
	return jobs.items[0];
}

struct judgement trial_judgement(struct arena *a, const struct site *site,
    const struct snapshot *snapshot, const struct job *job, struct owner owner)
{
	struct prepared_job prepared = { .submit_key = { .key = "check", .fingerprint = "" },
		.is_dry_run = true };
	const struct submission *submission;
	if (!job ||
	    translate_job(a, site, job, &(struct choices){ 0 }, &prepared, &submission,
	        &(struct diags){ .arena = a }) != OUTCOME_OK ||
	    !snapshot_serves(snapshot, prepared.plan->backend))
		return (struct judgement){ 0 };
	struct batch_request request = request_from_submission(a, prepared.plan, submission);
	request.owner = owner;
	return judgement_of(a, snapshot, &request, backend_named(snapshot->backend)->assess);
}

struct site *site_as_seen_by(struct arena *a, const struct site *site, const struct owner *owner)
{
	struct site *copy = arena_copy(a, site, sizeof *site);
	copy->caller = caller_named(a, owner->name, owner->groups);
	return copy;
}

static struct judgement judge_bare_job(
    const struct trials *t, const struct site *site, const char *queue)
{
	struct arena *a = t->arena;
	const struct job *job =
	    trial_job(a, site, "Executable = \"/bin/true\";", queue, &(struct diags){ .arena = a });
	return trial_judgement(a, site, t->snapshot, job, t->owner);
}

static bool is_the_sites_doing(const struct cause *cause)
{
	return cause->origin.from.src &&
	    !string_equals(cause->origin.from.src->name, "the trial job");
}

/* The audit of names has told of a queue or a property that does not exist. */
static bool is_told(struct trials *t, const struct cause *cause, bool is_error)
{
	FOR_EACH (finding, t->findings)
		if (finding->at.src && finding->at.src == cause->origin.from.src &&
		    finding->at.begin == cause->origin.from.begin &&
		    string_equals(finding->code, "site-mismatch"))
			return true;
	/* A note must not hide an error of the same cause. */
	bool is_repeat = name_set_put(&t->told, cause->text, t);
	return is_error ? name_set_put(&t->told_as_errors, cause->text, t) != NULL : is_repeat;
}

/* `subject` is "a job that names no queue", say. */
static void report(
    struct trials *t, const struct judgement *judgement, const char *subject, bool is_needed)
{
	struct diags *d = t->findings;
	FOR_EACH (cause, &judgement->best->causes) {
		struct span at = is_the_sites_doing(cause) ? cause->origin.from : NOWHERE;
		bool is_error = is_needed || at.src;
		if (cause->verdict != VERDICT_NEVER || strstr(cause->text, "the job names no") ||
		    is_told(t, cause, is_error))
			continue;
		if (is_error)
			diag_error(
			    d, at, "never-starts", "%s can never start: %s", subject, cause->text);
		else
			diag_note(
			    d, at, "never-starts", "%s can never start: %s", subject, cause->text);
		if (cause->origin.text && !at.src)
			diag_hint(d, "it comes from %s; %s", cause->origin.text, cause->fix);
		else
			diag_hint(d, "%s", cause->fix);
	}
}

/* A queue that the site file does not lead to may be meant for other jobs than these. */
static void try_queues(struct trials *t)
{
	struct judgement usual = judge_bare_job(t, t->site, NULL);
	if (usual.verdict == VERDICT_NEVER)
		report(t, &usual, "a job that asks for nothing", true);
	FOR_EACH (queue, &t->queues) {
		struct judgement judgement = judge_bare_job(t, t->site, *queue);
		bool is_closed_to_users = string_is_one_of(
		    config_text(configs_find(&t->snapshot->queues, *queue), "from_route_only"),
		    "true");
		if (judgement.verdict == VERDICT_NEVER && !is_closed_to_users)
			report(t, &judgement,
			    arena_printf(t->arena, "a job that asks only for queue %s", *queue),
			    t->queues.count == 1);
	}
}

/* The site as a job sees it that meets the rule's condition and no other. */
static struct site site_with(const struct trials *t, const struct rule *rule, bool takes_maxima)
{
	struct rule *forced = arena_copy(t->arena, rule, sizeof *rule);
	struct site site = *t->site;
	forced->when = (struct setting){ 0 };
	if (takes_maxima)
		forced->minima[MEASURE_wall_seconds] = forced->defaults[MEASURE_wall_seconds] =
		    forced->maxima[MEASURE_wall_seconds];
	memset(&site.rules, 0, sizeof site.rules);
	FOR_EACH (other, &t->site->rules)
		if (*other == rule || !(*other)->when.text)
			VECTOR_PUSH(t->arena, &site.rules, *other == rule ? forced : *other);
	return site;
}

static bool is_for_queue(struct arena *a, const struct rule *rule, const char *queue)
{
	return rule->when.text &&
	    strstr(string_replace(a, rule->when.text, " ", ""),
	        arena_printf(a, "queue==\"%s\"", queue));
}

/* Unless its condition names queues, one in which the job can start is enough. */
static void try_rule(struct trials *t, const struct rule *rule, bool takes_maxima)
{
	struct site site = site_with(t, rule, takes_maxima);
	const char *subject = arena_printf(t->arena, "a job %s rule %s",
	    takes_maxima ? "with the longest wall time of" : "under", rule->name);
	struct judgement best = judge_bare_job(t, &site, NULL);
	bool names_queues = false;
	FOR_EACH (queue, &t->queues) {
		struct judgement there = judge_bare_job(t, &site, *queue);
		names_queues |= is_for_queue(t->arena, rule, *queue);
		if (there.verdict == VERDICT_NEVER && is_for_queue(t->arena, rule, *queue))
			report(t, &there, subject, rule->queue.text);
		if (there.best && best.verdict == VERDICT_NEVER &&
		    (there.verdict != VERDICT_NEVER ||
		        there.best->causes.count < best.best->causes.count))
			best = there;
	}
	if (best.verdict == VERDICT_NEVER && !names_queues)
		report(t, &best, subject, rule->queue.text);
}

/* Whom the scheduler shuts out anyway is not the site file's doing. */
static void try_user(struct trials *t, const char *name, const char *queue)
{
	t->owner = owner_named(t->arena, name);
	struct site *site = site_as_seen_by(t->arena, t->site, &t->owner);
	struct judgement judgement = judge_bare_job(t, site, queue);
	site->rules.count = 0;
	if (judgement.verdict == VERDICT_NEVER &&
	    judge_bare_job(t, site, queue).verdict != VERDICT_NEVER)
		report(t, &judgement,
		    arena_printf(t->arena, "under the site's rules, a job of %s%s%s", name,
		        queue ? " in queue " : "", queue ? queue : ""),
		    !queue);
}

void check_trials(const struct audit *audit)
{
	struct arena *a = audit->arena;
	const struct site *site = audit->site;
	const struct snapshot *snapshot = audit->snapshot;
	struct trials t = { a, site, snapshot, audit->diags, .owner.id = -1, .told.arena = a,
		.told_as_errors.arena = a };
	FOR_EACH (queue, &snapshot->queues)
		if (!strchr(queue->name, QUEUE_VARIANT_MARK))
			strings_add(a, &t.queues, queue->name);
	/* With several back ends, a rule may be meant for another one. */
	FOR_EACH (rule, &site->rules) {
		if (site->site_backends.words.count > 1 && (*rule)->when.text)
			continue;
		if ((*rule)->when.text)
			try_rule(&t, *rule, false);
		if ((*rule)->maxima[MEASURE_wall_seconds].text)
			try_rule(&t, *rule, true);
	}
	try_queues(&t);
	FOR_EACH (user, audit->limited_users) {
		try_user(&t, *user, NULL);
		FOR_EACH (queue, &t.queues)
			try_user(&t, *user, *queue);
	}
}
