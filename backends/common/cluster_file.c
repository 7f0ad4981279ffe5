#include "backends/common/cluster_file.h"

#include <time.h>

#include "backends/backend.h"
#include "base/units.h"
#include "translators/cluster/judgement.h"
#include "translators/cluster/snapshot_json.h"

struct snapshot *cluster_file_read(struct arena *a, const char *path, struct diags *d)
{
	struct snapshot *snapshot = snapshot_read(a, path, d);
	if (!snapshot || backend_named(snapshot->backend))
		return snapshot;
	diag_error(d, NOWHERE, "bad-snapshot",
	    "%s is no output of cebatch probe: there is no back end %s", path,
	    string_excerpt(a, snapshot->backend));
	return NULL;
}

bool snapshot_serves(const struct snapshot *snapshot, const char *backend)
{
	return string_equals(snapshot->backend, backend) ||
	    string_equals(snapshot->backend, backend_named(backend)->runs_on);
}

struct batch_request request_from_submission(
    struct arena *a, const struct plan *plan, const struct submission *submission)
{
	struct batch_request request = {
		.site = plan->site, .plan = plan, .owner = owner_of_caller(a)
	};
	option_reader *read_options = backend_named(plan->backend)->read_options;
	FOR_EACH (directive, &submission->directives)
		if (read_options)
			read_options(a, directive->text, directive->from, &request.options);
	return request;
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
	    cluster_file_read(a, site->site_cluster_file.text, &unreadable);
	if (!snapshot) {
		diag_warning(d, NOWHERE, "stale-snapshot", "the job is not checked: %s",
		    diags_summary(&unreadable));
	} else if (snapshot_serves(snapshot, plan->backend)) {
		struct batch_request request = request_from_submission(a, plan, submission);
		struct judgement judgement =
		    judgement_of(a, snapshot, &request, backend_named(plan->backend)->assess);
		bool is_certain = is_fresh(a, site, snapshot, d) && !snapshot->rewriter;
		if (judgement.verdict >= VERDICT_DOWN)
			report_causes(a, &judgement, is_certain, d);
	}
	arena_free(a);
}
