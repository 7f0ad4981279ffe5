#include "translators/cluster/judgement.h"

static bool is_better(const struct queue_fit *fit, const struct queue_fit *best)
{
	if (fit_verdict(fit) != fit_verdict(best))
		return fit_verdict(fit) < fit_verdict(best);
	if (fit->is_destination != best->is_destination)
		return fit->is_destination;
	return !fit->is_fallback && fit->causes.count < best->causes.count;
}

/* Two piece groups of a job often fail for one reason. */
static void drop_repeated_causes(struct queue_fit *fit)
{
	size_t kept = 0;
	FOR_EACH (cause, &fit->causes) {
		bool is_repeat = false;
		for (size_t i = 0; i < kept; i++)
			is_repeat |= string_equals(fit->causes.items[i].text, cause->text);
		if (!is_repeat)
			fit->causes.items[kept++] = *cause;
	}
	fit->causes.count = kept;
}

struct judgement judgement_of(struct arena *a, const struct snapshot *snapshot,
    const struct batch_request *request, assessor *assess)
{
	struct assessment s = { .arena = a, .snapshot = snapshot, .request = request };
	if (assess && !request->has_started)
		assess(&s);
	if (!s.fits.count)
		assessment_add_fit(&s, NULL);

	struct judgement judgement = { .best = s.fits.items[0], .doubts = s.doubts };
	FOR_EACH (fit, &s.fits) {
		fit_to_nodes(a, *fit);
		drop_repeated_causes(*fit);
		if (request->held_reason)
			fit_add_cause(&s, *fit, VERDICT_LATER, (struct origin){ 0 },
			    "release it, or wait", "%s", request->held_reason);
		if (is_better(*fit, judgement.best))
			judgement.best = *fit;
	}
	judgement.verdict = fit_verdict(judgement.best);
	FOR_EACH (fit, &s.fits)
		if (judgement.verdict != VERDICT_NOW && *fit != judgement.best &&
		    !(*fit)->is_fallback)
			VECTOR_PUSH(a, &judgement.others, *fit);
	return judgement;
}
