#include "backends/mesos/master.h"

#include <string.h>

#include "backends/json_text.h"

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
		*outcome = master ? OUTCOME_TRY_LATER : OUTCOME_BAD_SITE;
	return state;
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
