#include "backends/marathon/apps.h"

#include <string.h>

#include "backends/marathon/render.h"
#include "base/files.h"
#include "base/json_path.h"
#include "base/module.h"
#include "base/uri.h"

struct http_service *marathon_service(struct arena *a, const struct site *site, struct diags *d)
{
	return http_service_new(a, site,
	    &(struct http_service_keys){ "Marathon", "marathon.urls", &site->marathon_urls,
	        &site->marathon_credentials_file, &site->marathon_token_file },
	    d);
}

json_t *marathon_list_apps(
    struct arena *a, struct http_service *marathon, bool only_jobs, struct diags *d)
{
	json_t *listing = http_get_json(a, marathon,
	    arena_printf(a, "/v2/apps?embed=apps.tasks&embed=apps.lastTaskFailure%s",
	        only_jobs ? "&label=" MARATHON_LABEL_TAG : ""),
	    d);
	if (!listing || json_is_array(json_at(listing, "apps")))
		return listing;
	diag_error(d, NOWHERE, "scheduler-unavailable", "%s is no Marathon: it lists no apps",
	    marathon->leader);
	json_decref(listing);
	return NULL;
}

struct http_reply marathon_request(
    struct arena *a, struct http_service *marathon, const char *method, const char *app_id)
{
	return http_send(a, marathon,
	    &(struct http_request){ .method = method,
	        .path = arena_printf(a, "/v2/apps%s", uri_encode(a, app_id, "/")) });
}

enum outcome marathon_delete_app(
    struct arena *a, struct http_service *marathon, const char *app_id, struct diags *d)
{
	struct http_reply reply = marathon_request(a, marathon, "DELETE", app_id);
	return reply.status == HTTP_OK || reply.status == HTTP_NOT_FOUND ? OUTCOME_OK
	                                                                 : http_report(&reply, d);
}

const char *marathon_app_id_of(
    struct arena *a, const struct site *site, const struct record *record)
{
	if (record->backend_data)
		return record->backend_data;
	return marathon_app_id(
	    a, site, record->tag ? marathon_app_name(a, record->tag) : record->native_id);
}

struct record *marathon_record_of(struct arena *a, const struct site *site, const json_t *app)
{
	const char *key = path_base_name(json_text_at(app, "labels." MARATHON_LABEL_JOB_DIR));
	struct record *record = key_is_valid(key)
	    ? record_load(a, store_of_caller(a, site), key, &(struct diags){ .arena = a })
	    : NULL;
	return record && string_equals(record->tag, json_text_at(app, "labels." MARATHON_LABEL_TAG))
	    ? record
	    : NULL;
}

enum search marathon_find(struct arena *a, const struct site *site, struct record *record,
    struct name_set *tag_lists, struct diags *d)
{
	(void)tag_lists;
	struct http_service *marathon = marathon_service(a, site, d);
	if (!marathon)
		return SEARCH_FAILED;
	const char *app_id = marathon_app_id_of(a, site, record);
	struct http_reply reply = marathon_request(a, marathon, "GET", app_id);
	json_t *body = http_reply_json(a, &reply);
	bool is_answered = body || reply.status == HTTP_NOT_FOUND;
	bool is_ours =
	    string_equals(json_text_at(body, "app.labels." MARATHON_LABEL_TAG), record->tag);
	json_decref(body);
	if (!is_answered) {
		diag_error(d, NOWHERE, "scheduler-unavailable", "%s", reply.words);
		return SEARCH_FAILED;
	}
	if (!is_ours)
		return SEARCH_ABSENT;
	record->native_id = path_base_name(app_id);
	return SEARCH_FOUND;
}

/* The id comes from the job's key, so a second POST cannot make a second app. */
enum outcome marathon_submit(
    struct arena *a, const struct submit_call *submit_call, struct diags *d)
{
	if (!module_load("http", d))
		return OUTCOME_NOT_INSTALLED;
	const struct site *site = submit_call->prepared->plan->site;
	struct record *record = submit_call->record;
	struct http_service *marathon = marathon_service(a, site, d);
	if (!marathon)
		return OUTCOME_BAD_SITE;
	record->backend_data = marathon_app_id_of(a, site, record);
	struct http_reply reply = http_send(a, marathon,
	    &(struct http_request){
	        .method = "POST", .path = "/v2/apps", .json = submit_call->submission->text });
	if (reply.status == HTTP_CREATED) {
		record->native_id = path_base_name(record->backend_data);
		return OUTCOME_OK;
	}
	enum search search =
	    reply.status == HTTP_CONFLICT ? marathon_find(a, site, record, NULL, d) : SEARCH_ABSENT;
	if (search == SEARCH_FOUND)
		return OUTCOME_OK;
	reply.may_have_acted |= search == SEARCH_FAILED || reply.status == HTTP_OK;
	enum outcome outcome = http_report(&reply, d);
	if (outcome == OUTCOME_REFUSED && strstr(reply.body, "\"/role\""))
		diag_hint(
		    d, "an app's role must be Marathon's own, or the first part of marathon.group");
	/* A 409 or 403 that speaks of deployments passes when they are done. */
	return outcome == OUTCOME_REFUSED && strstr(reply.body, "deployment") ? OUTCOME_TRY_LATER
	                                                                      : outcome;
}

enum outcome marathon_control(struct arena *a, const struct site *site, const struct record *record,
    enum action action, struct diags *d)
{
	if (action != ACTION_CANCEL) {
		diag_error(d, NOWHERE, "not-supported",
		    "the marathon back end cannot hold or release a job");
		return OUTCOME_REFUSED;
	}
	struct http_service *marathon = marathon_service(a, site, d);
	return marathon ? marathon_delete_app(a, marathon, marathon_app_id_of(a, site, record), d)
	                : OUTCOME_BAD_SITE;
}
