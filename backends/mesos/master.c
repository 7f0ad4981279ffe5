#include "backends/mesos/master.h"

#include <string.h>

#include "backends/mesos/calls.h"
#include "base/json_text.h"

struct http_service *mesos_master(struct arena *a, const struct site *site, struct diags *d)
{
	return http_service_new(a, site,
	    &(struct http_service_keys){ "the Mesos master", "mesos.masters", &site->mesos_masters,
	        &site->mesos_credentials_file, &site->mesos_token_file },
	    d);
}

json_t *mesos_fetch_state(
    struct arena *a, const struct site *site, enum outcome *outcome, struct diags *d)
{
	struct http_service *master = mesos_master(a, site, d);
	json_t *state = master ? http_get_json(a, master, "/state", d) : NULL;
	if (state && !json_is_array(json_object_get(state, "slaves"))) {
		diag_error(d, NOWHERE, "scheduler-unavailable",
		    "%s is no Mesos master: its /state lists no agents", master->leader);
		json_decref(state);
		state = NULL;
	}
	if (!state)
		*outcome = http_failure(master);
	return state;
}

/*
 * The master looks a framework up before it refuses a call that has no subscription. Until it
 * notices that the submitter has left, it refuses the call for its missing stream id instead.
 */
bool mesos_has_framework(struct arena *a, const struct site *site, const char *framework_id)
{
	struct http_service *master = mesos_master(a, site, &(struct diags){ .arena = a });
	if (!master)
		return false;
	struct http_reply reply = http_send(a, master,
	    &(struct http_request){ .method = "POST",
	        .path = MESOS_SCHEDULER_PATH,
	        .json = mesos_bare_call(a, framework_id, "SUPPRESS") });
	return (reply.status == HTTP_FORBIDDEN && strstr(reply.body, "not subscribed")) ||
	    (reply.status == HTTP_BAD_REQUEST && strstr(reply.body, "Mesos-Stream-Id"));
}

enum outcome mesos_teardown(
    struct arena *a, struct http_service *master, const char *framework_id, struct diags *d)
{
	json_t *call = json_pack("{s:s, s:{s:{s:s}}}", "type", "TEARDOWN", "teardown",
	    "framework_id", "value", framework_id);
	struct http_reply reply = http_send(a, master,
	    &(struct http_request){
	        .method = "POST", .path = "/api/v1", .json = json_to_text(a, call, JSON_COMPACT) });
	bool is_absent =
	    reply.status == HTTP_BAD_REQUEST && strstr(reply.body, "No framework found");
	return reply.status == HTTP_OK || is_absent ? OUTCOME_OK : http_report(&reply, d);
}
