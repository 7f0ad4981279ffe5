#include "cmd/mesos/cancel_app.h"

#include "backends/marathon/apps.h"
#include "backends/marathon/render.h"
#include "base/json_path.h"
#include "jobs/control.h"
#include "jobs/settle.h"

enum outcome cancel_app(const struct invocation *call, const char *app_id)
{
	struct arena *a = call->arena;
	if (!marathon_id_is_legal(a, app_id))
		return usage_error(
		    call, "%s is neither a job id nor a Marathon app's", string_excerpt(a, app_id));
	struct http_service *marathon = marathon_service(a, call->site, call->diags);
	if (!marathon)
		return OUTCOME_BAD_SITE;
	struct http_reply reply = marathon_request(a, marathon, "GET", app_id);
	json_t *body = http_reply_json(a, &reply);
	reply.may_have_acted = false;
	if (reply.status == HTTP_NOT_FOUND) {
		diag_error(call->diags, NOWHERE, "scheduler-refused", "%s", reply.words);
		return OUTCOME_REFUSED;
	}
	if (!body)
		return http_report(&reply, call->diags);
	struct job_status job = { .record =
		                      marathon_record_of(a, call->site, json_at(body, "app")) };
	json_decref(body);

	if (option_is_given(call, "dry-run")) {
		printf("would delete the app %s\n", app_id);
		return OUTCOME_OK;
	}
	/* The record of a job of ours must say that it was cancelled. */
	if (job.record)
		jobs_settle(a, call->site, &job, 1);
	if (job.record && !job_state_is_final(job.whole.state))
		return control_job(a, call->site, &job, ACTION_CANCEL, call->diags);
	return marathon_delete_app(a, marathon, app_id, call->diags);
}
