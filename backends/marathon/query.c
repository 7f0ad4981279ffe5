#include "backends/marathon/query.h"

#include "backends/common/commands.h"
#include "backends/common/queries.h"
#include "backends/marathon/apps.h"
#include "backends/marathon/render.h"
#include "backends/mesos/tasks.h"
#include "base/files.h"
#include "base/json_path.h"
#include "store/result.h"

/* How instance.sh ends on a node that lacks the spool. */
#define NO_SPOOL_MESSAGE "Command exited with status 72"

struct claim {
	const char *task_id;
	const char *host;
};

struct claims {
	VECTOR_OF(struct claim);
};

static struct claims read_claims(struct arena *a, const struct record *record)
{
	struct claims claims = { 0 };
	while (record->job_dir) {
		const char *link = file_read_link(a,
		    arena_printf(
		        a, "%s/" MARATHON_RANKS_DIR "/%zu", record->job_dir, claims.count));
		struct strings words = strings_split(a, link ? link : "", " ");
		if (words.count != 2)
			break;
		VECTOR_PUSH(a, &claims, (struct claim){ words.items[0], words.items[1] });
	}
	return claims;
}

static const char *state_of_instance(const json_t *app, const char *task_id)
{
	JSON_FOR_EACH (task, json_at(app, "tasks"))
		if (string_equals(json_text_at(task, "id"), task_id))
			return json_text_at(task, "state");
	return "TASK_GONE";
}

static const char *why_waiting(struct arena *a, const json_t *app, const json_t *queue)
{
	struct text why = { .arena = a };
	text_printf(&why, "%.0f of %.0f instances run", json_number_at(app, "tasksRunning"),
	    json_number_at(app, "instances"));
	JSON_FOR_EACH (entry, json_at(queue, "queue")) {
		if (!string_equals(json_text_at(entry, "app.id"), json_text_at(app, "id")))
			continue;
		JSON_FOR_EACH (
		    step, json_at(entry, "processedOffersSummary.rejectSummaryLastOffers"))
			if (json_number_at(step, "declined") > 0)
				text_printf(&why, "; %.0f offers declined for %s",
				    json_number_at(step, "declined"), json_text_at(step, "reason"));
	}
	if (json_at(app, "lastTaskFailure"))
		text_printf(
		    &why, "; the last failure: %s", json_text_at(app, "lastTaskFailure.message"));
	if (string_equals(json_text_at(app, "lastTaskFailure.message"), NO_SPOOL_MESSAGE))
		text_add(&why, " (the node cannot write to spool_dir: is it shared?)");
	return text_string(&why);
}

static struct task_report report_of_app(
    struct arena *a, const struct record *record, const json_t *app, const struct claims *claims)
{
	double present = record->key ? (double)claims->count : json_number_at(app, "tasksRunning");
	struct task_report report = {
		.status = { .state = present < json_number_at(app, "instances") ? STATE_PENDING
		                                                                : STATE_RUNNING,
		    .host = claims->count ? claims->items[0].host : NULL }
	};
	FOR_EACH (claim, claims) {
		const char *state = state_of_instance(app, claim->task_id);
		bool is_explained =
		    string_equals(json_text_at(app, "lastTaskFailure.taskId"), claim->task_id);
		if (string_equals(state, "TASK_UNREACHABLE"))
			report.status.reason = arena_printf(a, "%s is unreachable", claim->host);
		if (mesos_state_is_terminal(state) && record->cancelled_epoch_s)
			return report_of_verdict(STATE_CANCELLED, "cancelled on request");
		if (mesos_state_is_terminal(state))
			return report_of_verdict(STATE_FAILED,
			    arena_printf(a,
			        "its instance on %s ended%s%s; the job is not run again",
			        claim->host, is_explained ? ": " : "",
			        is_explained ? json_text_at(app, "lastTaskFailure.message") : ""));
	}
	return report;
}

void marathon_query(struct arena *a, const struct site *site, const struct status_queries *queries)
{
	/* The claims first: an instance that has made one is in any later listing, or has ended. */
	struct claims *claims = arena_alloc(a, queries->count * sizeof *claims);
	for (size_t i = 0; i < queries->count; i++)
		claims[i] = read_claims(a, queries->items[i]->record);
	struct diags problems = { .arena = a };
	struct http_service *marathon = marathon_service(a, site, &problems);
	json_t *listing = marathon ? marathon_list_apps(a, marathon, true, &problems) : NULL;
	if (!listing) {
		queries_fail(queries, diags_summary(&problems));
		return;
	}
	struct name_set apps = { .arena = a };
	JSON_FOR_EACH (app, json_at(listing, "apps"))
		name_set_put(&apps, json_text_at(app, "id"), app);

	json_t *queue = NULL;
	for (size_t i = 0; i < queries->count; i++) {
		struct status_query *query = queries->items[i];
		const json_t *app = name_set_get(&apps, marathon_app_id_of(a, site, query->record));
		if (!app)
			continue;
		struct task_report report = report_of_app(a, query->record, app, &claims[i]);
		/* The instance outlives the job, so Marathon will never confirm its death by a
		 * signal. */
		struct result result = result_read(a, query->record, 0);
		if (result.weight > (report.is_verdict ? RESULT_STOPPED : RESULT_NONE))
			report = (struct task_report){ .status = result.status };
		if (report.status.state == STATE_PENDING && !queue && !problems.error_count)
			queue = http_get_json(a, marathon, "/v2/queue", &problems);
		if (report.status.state == STATE_PENDING)
			report.status.reason = why_waiting(a, app, queue);
		VECTOR_PUSH(a, &query->reports, report);
	}
	json_decref(queue);
	json_decref(listing);
}
