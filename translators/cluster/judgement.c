#include "translators/cluster/judgement.h"

#include <time.h>

#include "backends/backend.h"
#include "base/units.h"
#include "translators/cluster/snapshot_json.h"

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

struct judgement judgement_of(
    struct arena *a, const struct snapshot *snapshot, const struct batch_request *request)
{
	struct assessment s = { .arena = a, .snapshot = snapshot, .request = request };
	const struct backend *backend = backend_named(snapshot->backend);
	if (backend->assess && !request->has_started)
		backend->assess(&s);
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

static void report_causes(
    struct arena *a, const struct judgement *judgement, bool is_certain, struct diags *d)
{
	FOR_EACH (cause, &judgement->best->causes) {
		if (cause->verdict != judgement->verdict)
			continue;
		if (cause->verdict == VERDICT_DOWN)
			diag_warning(d, cause->origin.from, "only-on-down-nodes",
			    "the job must wait for the admin: %s", cause->text);
		else if (is_certain)
			diag_error(d, cause->origin.from, "never-starts",
			    "the job can never start: %s", cause->text);
		else
			diag_warning(d, cause->origin.from, "never-starts",
			    "the job may never start: %s", cause->text);
		struct text hint = { .arena = a };
		text_add(&hint, cause->fix);
		if (cause->origin.text)
			text_printf(&hint, "; it comes from %s", cause->origin.text);
		if (cause->nearest)
			text_printf(&hint, "; the nearest node is %s", cause->nearest);
		diag_hint(d, "%s", text_string(&hint));
	}
}

static bool is_fresh(
    struct arena *a, const struct site *site, const struct snapshot *snapshot, struct diags *d)
{
	int64_t age_s = time(NULL) - snapshot->taken_epoch_s;
	if (age_s <= site->site_cluster_stale_seconds.number)
		return true;
	diag_warning(d, NOWHERE, "stale-snapshot", "%s is %s old, so it refuses no job",
	    site->site_cluster_file.text, format_count(a, age_s / HOUR_S, "hour"));
	diag_hint(d, "renew it from cron with cebatch probe --output");
	return false;
}

void check_against_cluster_file(
    const struct plan *plan, const struct submission *submission, struct diags *d)
{
	const struct site *site = plan->site;
	if (!site->site_cluster_file.text)
		return;
	struct arena *a = arena_new();
	struct diags unreadable = { .arena = a };
	const struct snapshot *snapshot =
	    snapshot_read(a, site->site_cluster_file.text, &unreadable);
	if (!snapshot) {
		diag_warning(d, NOWHERE, "stale-snapshot", "the job is not checked: %s",
		    diags_summary(&unreadable));
	} else if (snapshot_serves(snapshot, plan->backend)) {
		struct batch_request request = request_from_submission(a, plan, submission);
		struct judgement judgement = judgement_of(a, snapshot, &request);
		bool is_certain = is_fresh(a, site, snapshot, d) && !snapshot->rewriter;
		if (judgement.verdict >= VERDICT_DOWN)
			report_causes(a, &judgement, is_certain, d);
	}
	arena_free(a);
}
