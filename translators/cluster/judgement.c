#include "translators/cluster/judgement.h"

#include "base/name_set.h"
#include "base/units.h"

static bool is_better(const struct queue_fit *fit, const struct queue_fit *best)
{
	if (fit_verdict(fit) != fit_verdict(best))
		return fit_verdict(fit) < fit_verdict(best);
	if (fit->is_destination != best->is_destination)
		return fit->is_destination;
	if (fit->is_barred != best->is_barred)
		return best->is_barred;
	if (!fit->doubts.count != !best->doubts.count && fit_verdict(fit) == VERDICT_NOW)
		return !fit->doubts.count;
	return !fit->is_fallback && fit->causes.count < best->causes.count;
}

static void drop_told_causes(struct name_set *told, struct queue_fit *fit)
{
	size_t kept = 0;
	FOR_EACH (cause, &fit->causes) {
		if (!name_set_put(told, cause->text, told))
			fit->causes.items[kept++] = *cause;
		else if (cause->verdict > fit->told_verdict)
			fit->told_verdict = cause->verdict;
	}
	fit->causes.count = kept;
}

/* The scheduler's word comes first, and overrules ours where it has planned the job's start. */
static void add_said_causes(
    struct arena *a, const struct batch_request *request, struct queue_fit *fit)
{
	struct causes all = { 0 };
	FOR_EACH (cause, &request->said)
		VECTOR_PUSH(a, &all, *cause);
	FOR_EACH (cause, &fit->causes)
		if (!request->is_planned || cause->verdict == VERDICT_LATER)
			VECTOR_PUSH(a, &all, *cause);
	fit->causes = all;
	fit->told_verdict = VERDICT_NOW;
	if (request->at_least.verdict > fit_verdict(fit))
		VECTOR_PUSH(a, &fit->causes, request->at_least);
}

static void add_doubts(struct assessment *s, const struct strings *doubts)
{
	FOR_EACH (doubt, doubts)
		assessment_doubt(s, "%s", *doubt);
}

static void doubt_the_snapshot(struct assessment *s)
{
	if (s->request->is_only_defaults)
		return;
	add_doubts(s, &s->snapshot->unjudged);
	if (s->snapshot->rewriter && !s->request->is_queued)
		assessment_doubt(s, "%s may change or refuse the job", s->snapshot->rewriter);
}

/* The scheduler has given up, so what we could not judge is the cause. Failing that, we are at a
 * loss. */
static void weigh_giving_up(struct assessment *s, struct queue_fit *best)
{
	const char *words = s->request->given_up;
	if (!words || fit_verdict(best) > VERDICT_LATER)
		return;
	if (s->doubts.count)
		fit_add_cause(s, best, VERDICT_NEVER, (struct origin){ 0 },
		    "do without what the note names, and submit again", "%s", words);
	else
		assessment_doubt(s, "%s, although the nodes seem to fit it now", words);
}

static void doubt_a_job_passed_over(struct assessment *s, const char *comment)
{
	const struct batch_request *request = s->request;
	if (!request->is_queued || s->doubts.count)
		return;
	if (comment)
		assessment_doubt(
		    s, "the scheduler has passed the job over, for a reason that is not judged");
	else if (request->waited_s > s->cycle_s)
		assessment_doubt(s,
		    "the job fits free nodes, yet it has waited for %s, and the scheduler gives no "
		    "reason",
		    format_duration(s->arena, request->waited_s));
}

/* The latest time, or else the first condition. */
static const struct cause *cause_of_wait(const struct queue_fit *fit)
{
	const struct cause *wait = NULL;
	FOR_EACH (cause, &fit->causes)
		if (cause->until && (!wait || cause->until_epoch_s > wait->until_epoch_s))
			wait = cause;
	return wait;
}

struct judgement judgement_of(struct arena *a, const struct snapshot *snapshot,
    const struct batch_request *request, assessor *assess)
{
	struct assessment s = {
		.arena = a, .snapshot = snapshot, .request = request, .cycle_s = MINUTE_S
	};
	if (request->has_started)
		return (struct judgement){ .best = assessment_add_fit(&s, NULL) };
	if (assess)
		assess(&s);
	if (!s.fits.count)
		assessment_add_fit(&s, NULL);

	struct queue_fit *best = s.fits.items[0];
	FOR_EACH (fit, &s.fits) {
		fit_to_nodes(a, *fit);
		drop_told_causes(&(struct name_set){ .arena = a }, *fit);
		best = is_better(*fit, best) ? *fit : best;
	}
	add_doubts(&s, &best->doubts);
	weigh_giving_up(&s, best);
	add_said_causes(a, request, best);
	add_doubts(&s, &request->doubts);
	doubt_the_snapshot(&s);

	struct judgement judgement = { .verdict = fit_verdict(best),
		.best = best,
		.comment = best->comment ? best->comment : request->comment };
	if (judgement.verdict == VERDICT_NOW)
		doubt_a_job_passed_over(&s, judgement.comment);
	judgement.doubts = s.doubts;
	judgement.is_undecided = s.doubts.count && judgement.verdict <= VERDICT_LATER &&
	    !request->said.count && !request->at_least.text;

	struct name_set told = { .arena = a };
	drop_told_causes(&told, best);
	if (judgement.verdict == VERDICT_LATER && !judgement.is_undecided)
		judgement.wait = cause_of_wait(best);
	FOR_EACH (fit, &s.fits) {
		if (judgement.verdict == VERDICT_NOW || *fit == best || (*fit)->is_fallback ||
		    !(*fit)->causes.count)
			continue;
		drop_told_causes(&told, *fit);
		VECTOR_PUSH(a, &judgement.others, *fit);
	}
	return judgement;
}
